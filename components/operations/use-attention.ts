import type { Output } from '@/components/api/client';
import { type ApiQuery, useApi } from '@/components/api/hooks';

/** The operations that wait for the person who is signed in. */
export function useAttention(enabled = true): ApiQuery<Output<'listOperations'>> {
  return useApi('listOperations', { view: 'attention', limit: 200 }, { enabled, refetchInterval: 5000 });
}
