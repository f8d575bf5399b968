import { messageEndpoints, type MessagePage } from '@/contract/api/messages';
import { isNewestFirst } from '@/contract/message';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup, type Source } from '@/core/sources/source';
import { type Cursor, decodeCursor, encodeCursor, firstCursor } from '@/outbox/cursor';
import type { ScannedRow } from '@/outbox/messages';
import { likeliestFirst } from './groups/likeliest-first';
import { listGroup } from './groups/list-group';
import { maskedSummary } from './message/summary';
import { findById } from './selection/find-by-id';
import { checkSelection, type Selection, statementMsOf } from './selection/selection';
import { takeStep } from './selection/step';

interface Found extends Pick<MessagePage, 'searched'> {
  matches: ScannedRow[];
  next: Cursor | null;
}

const largestStep = 4000;

/** Looks one row past the page, so that the last page has no cursor. */
async function findPage(
  source: Source,
  selection: Selection,
  start: Cursor,
  limit: number,
  timeLimitMs: number,
): Promise<Found> {
  const deadline = performance.now() + timeLimitMs;
  const matches: ScannedRow[] = [];
  let next: Cursor | null = start;
  // A cause may be rare among the rows that the source returns.
  for (let size = limit + 1; next && matches.length <= limit; size = Math.min(size * 4, largestStep)) {
    if (performance.now() > deadline) {
      const upTo = next.byKey ?? (typeof next.byTime === 'object' ? next.byTime.id : null);
      return { matches, next, searched: matches.length < limit ? { rows: next.looked, upTo } : null };
    }
    const step = await takeStep(source, selection, next, selection.cause ? size : limit + 1 - matches.length);
    matches.push(...step.rows);
    next = step.next;
  }
  const page = matches.slice(0, limit);
  return {
    matches: page,
    next: matches.length > limit ? (page.at(-1)?.cursor ?? null) : null,
    searched: null,
  };
}

export const listMessages = defineAction(messageEndpoints.listMessages, async (context, input) => {
  const { name, cursor, limit, direction, state, q } = input;
  const source = requireSourceOrGroup(context, name);
  const selection = checkSelection(source.settings, input);
  const descending = direction ? direction === 'descending' : isNewestFirst(state);
  if (isGroup(source))
    return listGroup(context, await likeliestFirst(context, source, state), {
      selection,
      q,
      cursor,
      limit,
      descending,
    });

  const start = cursor ? decodeCursor(cursor) : firstCursor(descending);

  const at = context.now().toISOString();
  const withId = q && !cursor ? await findById(source, q) : [];
  // Whoever pasted an id has their answer, and should not wait long for rows that only mention it.
  const timeLimitMs = withId.length > 0 ? statementMsOf(source.settings) : source.settings.searchTimeout;
  const { matches, next, searched } = await findPage(source, selection, start, limit, timeLimitMs);
  const items = await source.outbox.messages.summaries(state, matches);

  const elsewhere = withId.filter((row) => row.state !== state && !items.some(({ id }) => id === row.id));
  return {
    items: items.map((row) => maskedSummary(source.settings, row)),
    nextCursor: next && encodeCursor(next),
    orderedBy: (matches[0]?.cursor ?? next)?.order ?? 'createdAt',
    searched,
    at,
    elsewhere: elsewhere.map((row) => maskedSummary(source.settings, row)),
  };
});
