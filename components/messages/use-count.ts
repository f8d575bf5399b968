import { type ApiQuery, useApi } from '@/components/api/hooks';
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
  const counted = useApi('countMessages', matching, {
    enabled: !causes && !cause,
    staleTime: refreshMs,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) =>
      !matching.q && (state.data?.value ?? Infinity) < cheapToCount && refreshMs,
  });
  if (!causes) return cause ? undefined : counted.data;
  if (!causes.data) return undefined;
  const { items, rows, quality, at } = causes.data;
  const value = cause ? items.find(({ id }) => id === cause)?.count : rows;
  return value === undefined ? undefined : { value, quality, at };
}
