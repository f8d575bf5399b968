import { useRouter } from 'next/navigation';
import { useDecision } from './decisions/use-decision';

/** Starts a dry run and opens its page. */
export function useDryRun(): ReturnType<typeof useDecision<'startOperation'>> {
  const router = useRouter();
  return useDecision('startOperation', ({ id }) => router.push(`/operations/${id}`));
}
