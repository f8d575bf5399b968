import { useMutation, type UseMutationResult } from '@tanstack/react-query';
import { sendOnce } from '@/components/api/send-once';
import type { Message } from '@/contract/message';

/** Reveals a message for a reason. */
export function useReveal(name: string, { id, state }: Message): UseMutationResult<Message, Error, string> {
  return useMutation({
    mutationFn: (reason: string) =>
      sendOnce(
        'revealMessage',
        { name, id, state: state ?? undefined, reason },
        // With a key, the unmasked values would be kept in the store for a day.
        { withKey: false },
      ),
    // The values must not stay in the page's memory once they are off the screen.
    gcTime: 0,
  });
}
