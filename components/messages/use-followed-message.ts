import { useQueryClient } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import { type ApiQuery, useApi } from '@/components/api/hooks';
import { second } from '@/contract/duration';
import type { Message } from '@/contract/message';
import { refreshMs } from './use-count';
import type { Listing } from './use-listing';

const movingRefreshMs = 2 * second;
const restingStates: Message['state'][] = ['dead', 'sent', 'discarded'];

/** Reads the open message again and again, more often while the relay may take it. */
export function useFollowedMessage(address: NonNullable<Listing['opened']>): {
  query: ApiQuery<Message>;
  isGone: boolean;
} {
  const query = useApi('getMessage', address, {
    refetchInterval: ({ state: { data, error } }) => {
      if (error?.code === 'not-found') return false;
      return data && !error && !restingStates.includes(data.state) ? movingRefreshMs : refreshMs;
    },
  });
  const { data, error } = query;
  const of = JSON.stringify(address);
  const [first, setFirst] = useState<{ of: string; message: Message }>();
  if (data && first?.of !== of) setFirst({ of, message: data });
  const opened = first?.of === of ? first.message : undefined;
  // Once a row has left a state's own table, its id can lead to another message in another table.
  const isAnother =
    !!data?.messageId &&
    !!opened?.messageId &&
    data.messageId !== opened.messageId &&
    data.state !== opened.state;
  const isGone = error?.code === 'not-found' || isAnother;

  const queries = useQueryClient();
  const movedTo = opened && (isGone ? 'gone' : data?.state !== opened.state && data?.state);
  useEffect(() => {
    // The list beside the panel must not go on showing the old state.
    if (!movedTo) return;
    for (const endpoint of ['listMessages', 'countMessages'])
      void queries.invalidateQueries({ queryKey: [endpoint] });
  }, [movedTo, queries]);
  return { query, isGone };
}
