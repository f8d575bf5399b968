import { and, eq } from 'drizzle-orm';
import { isRestore } from '@/contract/kinds';
import { findObjectName } from '@/core/archive/chunks';
import { dropObject } from '@/core/archive/objects';
import { readChunk } from '@/core/archive/read-chunk';
import { type Context, inTransaction } from '@/core/context';
import { markRows } from '@/core/operations/frozen-rows';
import { giveRowsBack } from '@/core/operations/outcomes/take-rows';
import {
  auditOperation,
  lockProgress,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { findOwnDatabase } from '@/core/operations/why-void';
import { batches } from '@/db/schema/operations';
import type { BeforeImage, ChangedRow, Settlement } from '@/outbox/batches';
import { isSourceError } from '@/outbox/source-error';
import { type BatchRecord, readRecord, type StoredBatch } from './batch-records';

/** A restored row has its old id. Storing that again would add to an index for each row. */
function newIdOf({ kind }: StoredOperation, row: ChangedRow | undefined): string | undefined {
  return isRestore(kind) && row?.inserted?.id === row?.id ? undefined : row?.inserted?.id;
}

/** Does nothing if the batch is no longer unconfirmed, so that two runners cannot both count it. */
export function closeBatch(
  outer: Context,
  seen: StoredOperation,
  batchId: number,
  { rows, positions, cursor }: BatchRecord,
  settlement: Settlement,
  settled?: true,
): Promise<boolean> {
  return inTransaction(outer, async (context) => {
    const operation = await lockProgress(context, seen);
    const unconfirmed = and(eq(batches.id, batchId), eq(batches.status, 'unconfirmed'));
    const closed =
      settlement === 'notCommitted'
        ? await context.store.delete(batches).where(unconfirmed).returning({ id: batches.id })
        : await context.store
            .update(batches)
            .set({ status: settlement })
            .where(unconfirmed)
            .returning({ id: batches.id });
    if (closed.length === 0) return false;
    if (settlement === 'notCommitted') await giveRowsBack(context, operation, rows);
    else {
      const { sweep } = operation;
      await markRows(
        context,
        operation,
        settlement,
        positions.map((position, index) => ({ position, newId: newIdOf(operation, rows[index]) })),
      );
      await updateOperation(context, operation, {
        [settlement]: operation[settlement] + rows.length,
        sweep: sweep && cursor !== undefined ? { ...sweep, cursor } : sweep,
      });
    }
    const action = settlement === 'notCommitted' ? 'batch.withdrawn' : (`batch.${settlement}` as const);
    await auditOperation(context, operation, {
      action,
      detail: { batch: batchId, rows: rows.length, settled },
    });
    return true;
  });
}

/** What the source says of a recorded batch. */
export async function askSource(
  context: Context,
  operation: StoredOperation,
  batchId: number,
  record: BatchRecord,
): Promise<Settlement> {
  const { id: operationId, changeSummary: planned, state } = operation;
  const changeSummary = planned && { ...planned, table: record.table ?? planned.table };
  const source = findOwnDatabase(context, operation);
  // If the URL now names another database, its rows say nothing of this batch.
  if (!source || !changeSummary) return 'unknown';
  // If its chunk is lost, the batch is judged like one that kept no before-images.
  const beforeImages = async (): Promise<BeforeImage[]> => (await readChunk(context, batchId)).images;
  try {
    return await source.outbox.batches.settle({ ...record, operationId, changeSummary, state, beforeImages });
  } catch (error) {
    // The owner has dropped the table or a column of its key.
    if (isSourceError(error, 'schemaChanged')) return 'unknown';
    throw error;
  }
}

/** Finds out whether a batch that was recorded, and never confirmed, committed in the source. */
export async function settleBatch(
  context: Context,
  operation: StoredOperation,
  { id }: StoredBatch,
): Promise<void> {
  const record = await readRecord(context, id);
  if (!record) return;
  const settlement = await askSource(context, operation, id, record);
  const unused = settlement === 'notCommitted' ? await findObjectName(context, id) : undefined;
  if (await closeBatch(context, operation, id, record, settlement, true)) await dropObject(context, unused);
}
