import { useQueries } from '@tanstack/react-query';
import { minute } from '@/contract/duration';
import { callApi } from './client';
import { useApi } from './hooks';

/** In alphabetical order, each group in place of its members; empty until they are known. */
export function useSourceNames(): string[] {
  const sources = useApi('listSources', {}, { staleTime: minute }).data?.items ?? [];
  return sources.map(({ name }) => name).sort();
}

/** The full names of every group's members. They may be thousands, so they are fetched only once someone looks for one. */
export function useMemberNames(enabled: boolean): string[] {
  const sources = useApi('listSources', {}, { staleTime: minute }).data?.items ?? [];
  const lists = useQueries({
    queries: sources
      .filter(({ members }) => members)
      .map(({ name }) => ({
        queryKey: ['listMembers', { name }],
        queryFn: ({ signal }: { signal: AbortSignal }) => callApi('listMembers', { name }, { signal }),
        staleTime: minute,
        enabled,
      })),
  });
  return enabled ? lists.flatMap(({ data }) => data?.items.map(({ name }) => name) ?? []).sort() : [];
}
