import { type ApiQuery, useApi } from '@/components/api/hooks';
import { second } from '@/contract/duration';
import type { SourceHealth } from '@/contract/health';

/** Pages read stored readings, so refreshing costs the source nothing. */
export const refreshMs = 3 * second;

export function useHealth(name: string): ApiQuery<SourceHealth> {
  return useApi('getSource', { name }, { refetchInterval: refreshMs });
}
