import { notifyManager, type Query, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useCallback, useEffect, useSyncExternalStore } from 'react';
import { ApiError } from '@/components/api/client';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';

const retryMs = 5000;

/** The answers on the screen that could not be refreshed, because the console did not answer. */
const outOfDate = {
  type: 'active',
  predicate: ({ state: { data, error } }: Query): boolean =>
    data !== undefined && error instanceof ApiError && error.code === 'unreachable',
} as const;

/** One notice for the whole screen, with the age of its oldest part. */
export function OfflineNotice(): ReactNode {
  const queries = useQueryClient();
  const cache = queries.getQueryCache();
  const updatedAt = useSyncExternalStore(
    useCallback((listener) => cache.subscribe(notifyManager.batchCalls(listener)), [cache]),
    () => Math.min(...cache.findAll(outOfDate).map(({ state }) => state.dataUpdatedAt)),
    () => Infinity,
  );
  const isOffline = updatedAt !== Infinity;
  const retry = useCallback(
    () => void queries.refetchQueries(outOfDate, { cancelRefetch: false }),
    [queries],
  );
  // Not every query polls, and one that does not would keep the notice up after the console is back.
  useEffect(() => {
    if (!isOffline) return;
    const timer = setInterval(retry, retryMs);
    return () => clearInterval(timer);
  }, [isOffline, retry]);

  if (!isOffline) return null;
  return (
    <div className="sticky top-0 z-20 mb-4 rounded-md bg-surface">
      <Notice
        tone="warn"
        role="status"
        action={
          <Button size="sm" onClick={retry}>
            Try again
          </Button>
        }
      >
        Out of date: last updated <Time value={updatedAt} />. The console cannot be reached.
      </Notice>
    </div>
  );
}
