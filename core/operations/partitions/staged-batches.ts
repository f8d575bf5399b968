// A partition's rows are recorded in batches before it is dropped. Until then they are `staged`, and count for nothing.
import { and, eq, type SQL, sum } from 'drizzle-orm';
import { findObjectName } from '@/core/archive/chunks';
import { dropObject } from '@/core/archive/objects';
import type { Context } from '@/core/context';
import { readRecord } from '@/core/operations/batches/batch-records';
import { type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import { unmarkPurged } from '@/core/reconciliation/unconsumed';
import { batches, type StoredPartition } from '@/db/schema/operations';
import { unlessChanged } from './stored-partitions';

const stagedBy = ({ id }: StoredOperation): SQL | undefined =>
  and(eq(batches.operationId, id), eq(batches.status, 'staged'));

export async function countStagedRows({ store }: Context, operation: StoredOperation): Promise<number> {
  const [staged] = await store
    .select({ rows: sum(batches.rowCount) })
    .from(batches)
    .where(stagedBy(operation));
  return Number(staged?.rows ?? 0);
}

/** Call it with the operation locked. Returns how many rows they have. */
export async function closeStagedBatches(
  context: Context,
  operation: StoredOperation,
  status: 'applied' | 'unknown',
): Promise<number> {
  const rows = await countStagedRows(context, operation);
  await context.store.update(batches).set({ status, createdAt: context.now() }).where(stagedBy(operation));
  await updateOperation(context, operation, { [status]: operation[status] + rows });
  return rows;
}

/** Deletes the copies of rows that are back in their table. */
export async function withdrawStagedBatches(
  outer: Context,
  operation: StoredOperation,
  partition: StoredPartition,
): Promise<void> {
  for (const { id } of await outer.store
    .select({ id: batches.id })
    .from(batches)
    .where(stagedBy(operation))) {
    const objectName = await findObjectName(outer, id);
    await unlessChanged(outer, operation, partition, async (context) => {
      await unmarkPurged(context, operation, (await readRecord(context, id))?.rows ?? []);
      await context.store.delete(batches).where(and(eq(batches.id, id), stagedBy(operation)));
    });
    await dropObject(outer, objectName);
  }
}
