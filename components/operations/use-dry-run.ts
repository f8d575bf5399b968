import { useQueryClient } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useApiMutation } from '@/components/api/hooks';

/** Starts a dry run and opens its page. */
export function useDryRun(): ReturnType<typeof useApiMutation<'startOperation'>> {
  const router = useRouter();
  const queries = useQueryClient();
  return useApiMutation('startOperation', {
    onSuccess: (operation) => {
      queries.setQueryData(['getOperation', { id: operation.id }], operation);
      router.push(`/operations/${operation.id}`);
    },
  });
}
