import { minute } from '@/contract/duration';
import { useApi } from './hooks';

/** In alphabetical order; empty until they are known. */
export function useSourceNames(): string[] {
  const sources = useApi('listSources', {}, { staleTime: minute }).data?.items ?? [];
  return sources.map(({ name }) => name).sort();
}
