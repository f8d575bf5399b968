import { useApi } from '@/components/api/hooks';
import { useIsFullAdmin } from '@/components/api/session';

/** It is worked out once, as the console starts. */
export function useSetup(): ReturnType<typeof useApi<'getSetup'>> {
  return useApi('getSetup', {}, { enabled: useIsFullAdmin(), staleTime: Infinity, refetchInterval: false });
}
