import { keepPreviousData } from '@tanstack/react-query';
import { type ApiQuery, useApi } from '@/components/api/hooks';
import { second } from '@/contract/duration';
import type { History, HistoryRange } from '@/contract/health';
import type { OperationSummary } from '@/contract/operation';

const refreshing = { refetchInterval: 5 * second, placeholderData: keepPreviousData };

/** A source's figures over time, and the operations that ran meanwhile. */
export function useHistory(
  name: string,
  range: HistoryRange,
): { history: ApiQuery<History>; operations: OperationSummary[] } {
  const history = useApi('getHistory', { name, range }, refreshing);
  const start = history.data?.times[0];
  const ranSince = new Date((start ?? 0) * second).toISOString();
  const operations = useApi(
    'listOperations',
    { source: name, ranSince, limit: 100 },
    { ...refreshing, enabled: start !== undefined },
  );
  return { history, operations: operations.data?.items ?? none };
}

const none: OperationSummary[] = [];
