import { and, type SQL, sql } from 'drizzle-orm';
import type { InboxSettings } from '@/contract/config/reconciliation';
import { isConsoleError } from '@/contract/errors';
import { readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { listSettledBatches, readRecord } from '@/core/operations/batches/batch-records';
import { atPositions, currentIdOf, type FrozenRow } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { type InboxAnswer, operationRows } from '@/db/schema/operations';

const { inboxAnswers } = operationRows;

/** An inbox is asked about each applied row once, and again while it lacks one that may still reach it. */
export function awaitsInbox(inbox: string): SQL {
  const answer = sql`${inboxAnswers} ->> ${inbox}::text`;
  const mayArrive = sql`coalesce(${operationRows.outcome}, 'delivered') in ('delivered', 'done', 'gone')`;
  return sql`(${operationRows.status} = 'applied' and ${operationRows.takenBy} is null and (${answer} is null or (${answer} = 'lacking' and ${mayArrive})))`;
}

/**
 * What an inbox says of these rows of one batch. Their message ids are in its before-images, since a relay may delete its
 * rows. Undefined if those are lost: asked for any other ids, the inbox would seem to lack the rows.
 */
export async function askInbox(
  context: Context,
  { outbox, settings }: Source,
  inbox: InboxSettings,
  batchId: number,
  rows: FrozenRow[],
): Promise<Record<InboxAnswer, FrozenRow[]> | undefined> {
  const { images, problem } = await readChunk(context, batchId);
  if (problem && settings.columns.messageId) return undefined;
  const messageIds = new Map(images.map(({ id, messageId }) => [id, messageId ?? id]));
  const messageIdOf = ({ id }: FrozenRow): string => messageIds.get(id) ?? id;
  const consumed = await outbox.reconciliation.readInbox(inbox, (findConsumed) =>
    findConsumed(rows.map(messageIdOf)),
  );
  const others = rows.filter((row) => !consumed.has(messageIdOf(row)));
  const unexpected = await outbox.reconciliation.unexpected(inbox, others.map(currentIdOf));
  return {
    consumed: rows.filter((row) => consumed.has(messageIdOf(row))),
    lacking: others.filter((row) => !unexpected.has(currentIdOf(row))),
    notExpected: others.filter((row) => unexpected.has(currentIdOf(row))),
  };
}

/** For each batch, its rows that meet the condition. */
export async function* rowsByBatch(
  context: Context,
  operation: StoredOperation,
  condition: SQL,
): AsyncIterable<[batchId: number, rows: FrozenRow[]]> {
  for (const { id } of await listSettledBatches(context, operation)) {
    const positions = (await readRecord(context, id))?.positions ?? [];
    const rows = await context.store
      .select()
      .from(operationRows)
      .where(and(atPositions(operation, positions), condition));
    if (rows.length > 0) yield [id, rows];
  }
}

/** An inbox that cannot be read keeps its earlier answers, and is asked again next time. */
export async function storeInboxAnswers(
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<void> {
  for (const [name, inbox] of Object.entries(source.settings.inboxes)) {
    try {
      for await (const [batchId, rows] of rowsByBatch(context, operation, awaitsInbox(name))) {
        const answers = await askInbox(context, source, inbox, batchId, rows);
        for (const [answer, answered] of Object.entries(answers ?? {})) {
          const changed = answered
            .filter((row) => row.inboxAnswers?.[name] !== answer)
            .map(({ position }) => position);
          if (changed.length === 0) continue;
          await context.store
            .update(operationRows)
            .set({
              inboxAnswers: sql`coalesce(${inboxAnswers}, '{}') || jsonb_build_object(${name}::text, ${answer}::text)`,
            })
            .where(and(atPositions(operation, changed), awaitsInbox(name)));
        }
      }
    } catch (error) {
      if (!isConsoleError(error)) throw error;
    }
  }
}
