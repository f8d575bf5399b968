import { ConsoleError } from '@/contract/errors';
import type { MessageAddress, StoredSummary } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { hasId } from './conditions';
import { type ListedScope, narrowed, scopesOf } from './scopes';
import { readSummaries } from './summaries';

export function messageNotFound(): ConsoleError {
  return new ConsoleError(
    'not-found',
    'There is no message with this id. It may have been delivered and deleted, or purged.',
  );
}

/** Looks in the given state first and then everywhere, since rows move on. The scope holds that row alone. */
export async function locateMessage(
  transaction: Transaction,
  mapping: Mapping,
  { id, state }: MessageAddress,
): Promise<{ scope: ListedScope; summary: StoredSummary }> {
  const likely = state && mapping.states[state] ? scopesOf(mapping, state) : [];
  for (const place of [...likely, ...scopesOf(mapping, undefined)]) {
    const scope = narrowed(place, hasId(place.table, id));
    const [summary] = await readSummaries(transaction, scope, 1);
    // The relay may move it between this statement and the caller's next.
    if (summary) return { scope: { ...scope, predicate: hasId(place.table, id) }, summary };
  }
  throw messageNotFound();
}
