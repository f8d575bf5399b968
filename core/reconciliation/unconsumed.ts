// The stored list of the sent messages that an inbox lacks.
import { and, eq, inArray, type SQL, sql } from 'drizzle-orm';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { textArray } from '@/db/columns';
import { unconsumedMessages } from '@/db/schema/reconciliation';
import type { SourceId } from '@/db/schema/sources';
import type { SentRow } from '@/outbox/reconciliation';
import type { Inbox } from './readings';

export type LackingRow = Pick<SentRow, 'id' | 'type' | 'sentAt'> & { messageId: string };

/** A statement takes at most 65,535 values. */
const rowsPerInsert = 5000;

export function ofInbox({ source, name }: Inbox): SQL | undefined {
  return and(eq(unconsumedMessages.sourceId, source.id), eq(unconsumedMessages.inbox, name));
}

/** Lists as many of these rows as there is room for, and returns the list's length. */
export async function addUnconsumed({ store }: Context, inbox: Inbox, rows: LackingRow[]): Promise<number> {
  const { source, name } = inbox;
  const listed = await store.$count(unconsumedMessages, ofInbox(inbox));
  if (rows.length === 0) return listed;
  const values = rows
    .slice(0, Math.max(limits.unconsumedMessages - listed, 0))
    .map(({ id, messageId, type, sentAt }) => ({
      sourceId: source.id,
      inbox: name,
      id,
      messageId,
      type: maskerFor(source.settings).field('type', type),
      sentAt,
    }));
  for (let from = 0; from < values.length; from += rowsPerInsert)
    await store
      .insert(unconsumedMessages)
      .values(values.slice(from, from + rowsPerInsert))
      .onConflictDoNothing();
  return store.$count(unconsumedMessages, ofInbox(inbox));
}

/** The ids that any of these inboxes of one source lacks. */
export async function readUnconsumedIds({ store }: Context, inboxes: Inbox[]): Promise<string[]> {
  const [first] = inboxes;
  if (!first) return [];
  const names = inboxes.map(({ name }) => name);
  const rows = await store
    .selectDistinct({ id: unconsumedMessages.id })
    .from(unconsumedMessages)
    .where(and(eq(unconsumedMessages.sourceId, first.source.id), inArray(unconsumedMessages.inbox, names)));
  return rows.map(({ id }) => id);
}

/** Call it with a purge's batch record, so that no comparison can find the rows gone before they are marked. */
export async function markPurged(
  { store }: Context,
  purge: { id: string; sourceId: SourceId },
  rows: { id: string }[],
): Promise<void> {
  const ids = textArray(rows.map(({ id }) => id));
  await store
    .update(unconsumedMessages)
    .set({ purgedBy: purge.id, isGone: true })
    .where(
      and(
        eq(unconsumedMessages.sourceId, purge.sourceId),
        sql`${unconsumedMessages.id} in (select unnest(${ids}))`,
      ),
    );
}

/** For rows that a purge has put back before it deleted them. */
export async function unmarkPurged(
  { store }: Context,
  purge: { id: string },
  rows: { id: string }[],
): Promise<void> {
  const ids = textArray(rows.map(({ id }) => id));
  await store
    .update(unconsumedMessages)
    .set({ purgedBy: null, isGone: false })
    .where(
      and(
        eq(unconsumedMessages.purgedBy, purge.id),
        sql`${unconsumedMessages.id} in (select unnest(${ids}))`,
      ),
    );
}
