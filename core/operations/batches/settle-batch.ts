import { and, eq } from 'drizzle-orm';
import { findObjectName } from '@/core/archive/chunks';
import { dropObject } from '@/core/archive/objects';
import { type Context, inTransaction } from '@/core/context';
import { addressHashOf } from '@/core/sources/binding';
import { markRows } from '@/core/operations/frozen-rows';
import {
  auditOperation,
  lockProgress,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { batches } from '@/db/schema/operations';
import { judgeBatch, type Verdict } from '@/outbox/postgres/changes/batch-transaction';
import { isSourceError } from '@/outbox/source-error';
import { type Batch, type BatchRecord, readRecord } from './batch-records';

/** Does nothing if the batch is no longer unconfirmed, so that two runners cannot both count it. */
export function closeBatch(
  outer: Context,
  seen: StoredOperation,
  batchId: number,
  { rows, positions, cursor }: BatchRecord,
  verdict: Verdict,
  settled?: true,
): Promise<boolean> {
  return inTransaction(outer, async (context) => {
    const operation = await lockProgress(context, seen);
    const unconfirmed = and(eq(batches.id, batchId), eq(batches.status, 'unconfirmed'));
    const closed =
      verdict === 'notCommitted'
        ? await context.store.delete(batches).where(unconfirmed).returning({ id: batches.id })
        : await context.store
            .update(batches)
            .set({ status: verdict })
            .where(unconfirmed)
            .returning({ id: batches.id });
    if (closed.length === 0) return false;
    if (verdict !== 'notCommitted') {
      const { sweep } = operation;
      await markRows(
        context,
        operation,
        verdict,
        positions.map((position, index) => ({ position, newId: rows[index]?.inserted?.id })),
      );
      await updateOperation(context, operation, {
        [verdict]: operation[verdict] + rows.length,
        sweep: sweep && cursor !== undefined ? { ...sweep, cursor } : sweep,
      });
    }
    const action = verdict === 'notCommitted' ? 'batch.withdrawn' : (`batch.${verdict}` as const);
    await auditOperation(context, operation, {
      action,
      detail: { batch: batchId, rows: rows.length, settled },
    });
    return true;
  });
}

async function verdictOf(
  context: Context,
  { id, source: name, addressHash, footprint }: StoredOperation,
  { rows, digests }: BatchRecord,
): Promise<Verdict> {
  const source = context.sources.get(name);
  // The rows of another database are no witnesses.
  if (!source || !footprint || addressHashOf(context, source.settings) !== addressHash) return 'unknown';
  try {
    return await source.connection.read((transaction) =>
      judgeBatch(transaction, id, footprint, rows, new Map(digests)),
    );
  } catch (error) {
    // The owner has dropped the table or its key.
    if (isSourceError(error, 'schemaChanged')) return 'unknown';
    throw error;
  }
}

/** Finds out from its rows whether a batch that was recorded, and never confirmed, committed in the source. */
export async function settleBatch(
  context: Context,
  operation: StoredOperation,
  { id }: Batch,
): Promise<void> {
  const record = await readRecord(context, id);
  if (!record) return;
  const verdict = await verdictOf(context, operation, record);
  const unused = verdict === 'notCommitted' ? await findObjectName(context, id) : undefined;
  if (await closeBatch(context, operation, id, record, verdict, true)) await dropObject(context, unused);
}
