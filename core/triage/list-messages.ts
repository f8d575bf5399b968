import { messageEndpoints, type MessagePage } from '@/contract/api/messages';
import { isNewestFirst } from '@/contract/message';
import type { State } from '@/contract/states';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { hasIdIn } from '@/outbox/postgres/keys';
import { narrowed, scopesOf } from '@/outbox/postgres/messages/scopes';
import { inOrderOf, readSummaries, type StoredSummary } from '@/outbox/postgres/messages/summaries';
import type { Source } from '@/outbox/source';
import { maskedSummary } from './message/summary';
import { type Cursor, decodeCursor, encodeCursor, firstCursor } from './selection/cursor';
import { findById } from './selection/find-by-id';
import { type MessageSelection, statementMsOf } from './selection/selection';
import { type Match, takeStep } from './selection/step';

interface Found extends Pick<MessagePage, 'searched'> {
  matches: Match[];
  next: Cursor | null;
}

const largestStep = 4000;

/** Looks one row past the page, so that the last page has no cursor. */
async function findPage(
  source: Source,
  selection: MessageSelection,
  start: Cursor,
  limit: number,
  patienceMs: number,
): Promise<Found> {
  const deadline = performance.now() + patienceMs;
  const matches: Match[] = [];
  let next: Cursor | null = start;
  // A cause may be rare among the rows that the source hands over.
  for (let size = limit + 1; next && matches.length <= limit; size = Math.min(size * 4, largestStep)) {
    if (performance.now() > deadline) {
      const upTo = next.byKey ?? (typeof next.byTime === 'object' ? next.byTime.id : null);
      return { matches, next, searched: matches.length < limit ? { rows: next.looked, upTo } : null };
    }
    const step = await takeStep(source, selection, next, selection.cause ? size : limit + 1 - matches.length);
    matches.push(...step.matches);
    next = step.next;
  }
  const page = matches.slice(0, limit);
  return {
    matches: page,
    next: matches.length > limit ? (page.at(-1)?.cursor ?? null) : null,
    searched: null,
  };
}

function summariesOf(source: Source, state: State | undefined, matches: Match[]): Promise<StoredSummary[]> {
  return source.read(async (transaction, mapping) => {
    const summaries = [];
    for (const [index, scope] of scopesOf(mapping, state).entries()) {
      const ids = matches.filter(({ cursor }) => cursor.scope === index).map(({ id }) => id);
      if (ids.length === 0) continue;
      const rows = await readSummaries(transaction, narrowed(scope, hasIdIn(scope.table, ids)), ids.length);
      summaries.push(...inOrderOf(ids, rows));
    }
    return summaries;
  });
}

export const listMessages = defineAction(messageEndpoints.listMessages, async (context, input) => {
  const { name, cursor, limit, direction, ...selection } = input;
  const source = requireSource(context, name);
  const { state, q } = selection;
  const descending = direction ? direction === 'descending' : isNewestFirst(state);
  const start = cursor ? decodeCursor(cursor) : firstCursor(descending);

  const withId = q && !cursor ? await findById(source, q) : [];
  // Whoever pasted an id has their answer, and should not wait long for rows that only mention it.
  const patienceMs = withId.length > 0 ? statementMsOf(source) : source.settings.searchTimeout;
  const { matches, next, searched } = await findPage(source, selection, start, limit, patienceMs);
  const items = await summariesOf(source, state, matches);

  const elsewhere = withId.filter((row) => row.state !== state && !items.some(({ id }) => id === row.id));
  return {
    items: items.map((row) => maskedSummary(source.settings, row)),
    nextCursor: next && encodeCursor(next),
    orderedBy: (matches[0]?.cursor ?? next)?.order ?? 'createdAt',
    searched,
    elsewhere: elsewhere.map((row) => maskedSummary(source.settings, row)),
  };
});
