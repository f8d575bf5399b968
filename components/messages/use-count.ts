import { useQuery } from '@tanstack/react-query';
import { callApi } from '@/components/api/client';
import type { ApiQuery } from '@/components/api/hooks';
import { second } from '@/contract/duration';
import type { Figure } from '@/contract/figure';
import type { Causes } from '@/contract/message';
import type { Matching } from './use-listing';

export const refreshMs = 15 * second;
const cheapToCount = 10_000;

/** How many rows match. Where the causes are on the screen, they have counted them already. */
export function useCount(
  { cause, ...matching }: Matching,
  causes: ApiQuery<Causes> | undefined,
): Figure | undefined {
  const counted = useQuery({
    queryKey: ['countMessages', matching, 'timed'],
    async queryFn({ signal }) {
      const started = performance.now();
      return {
        figure: await callApi('countMessages', matching, { signal }),
        tookMs: performance.now() - started,
      };
    },
    enabled: !causes && !cause,
    staleTime: matching.q ? 0 : refreshMs,
    refetchOnWindowFocus: false,
    // As with the causes, counting again and again takes 2% of the source's time at most.
    refetchInterval: ({ state: { data } }) =>
      data !== undefined &&
      (data.figure.value ?? Infinity) < cheapToCount &&
      Math.max(refreshMs, 50 * data.tookMs),
  });
  if (!causes) return cause ? undefined : counted.data?.figure;
  if (!causes.data) return undefined;
  const { items, rows, quality, at } = causes.data;
  const listsAll = quality === 'exact' && items.reduce((sum, { count }) => sum + count, 0) === rows;
  const value = cause ? (items.find(({ id }) => id === cause)?.count ?? (listsAll ? 0 : undefined)) : rows;
  return value === undefined ? undefined : { value, quality, at };
}
