import { and, eq, inArray, isNotNull, isNull, lt, sql } from 'drizzle-orm';
import { findObjectName } from '@/core/archive/chunks';
import { deleteObject, dropObject, listObjectNames } from '@/core/archive/objects';
import { readChunk } from '@/core/archive/read-chunk';
import { type Context, inTransaction } from '@/core/context';
import { listBatches } from '@/core/operations/batches/batch-records';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import {
  auditOperation,
  operationColumns,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { findApproval, policyOwnerOf } from '@/core/policies/approval';
import { lockHolds, readHolds } from '@/core/protection/holds';
import { isHeld } from '@/core/protection/is-held';
import type { Source } from '@/core/sources/source';
import { batches, operationRows, operations } from '@/db/schema/operations';

/** A chunk with one held row stays whole. So does a damaged or missing one under any hold, since it may have such a row. */
function expireBatch(
  outer: Context,
  operation: StoredOperation,
  batchId: number,
  rows: number,
): Promise<boolean> {
  return inTransaction(outer, async (context) => {
    const holds = await lockHolds(context, operation.sourceId);
    const { images = [], problem } = holds.length > 0 ? await readChunk(context, batchId) : {};
    if (problem) return false;
    if (images.some((image) => holds.some(({ filter }) => isHeld(image, filter)))) return false;
    const objectName = await findObjectName(context, batchId);
    if (objectName) await deleteObject(context, objectName);
    const deleted = await context.store
      .delete(batches)
      .where(eq(batches.id, batchId))
      .returning({ id: batches.id });
    if (deleted.length > 0)
      await auditOperation(context, operation, {
        action: 'archive.expired',
        detail: { batch: batchId, rows },
      });
    return true;
  });
}

/** The operations whose before-images an unended restore, recall or resend needs. */
async function findNeeded({ store }: Context, source: Source): Promise<(string | undefined)[]> {
  const unended = await store
    .select({ number: operations.number, selection: operations.selection })
    .from(operations)
    .where(and(eq(operations.sourceId, source.id), inArray(operations.status, unendedStatuses)));
  const origins = await store
    .selectDistinct({ id: batches.operationId })
    .from(operationRows)
    .innerJoin(batches, eq(batches.id, operationRows.originBatchId))
    .where(
      inArray(
        operationRows.operationNumber,
        unended.map(({ number }) => number),
      ),
    );
  return [...unended.map(({ selection }) => selection.operation), ...origins.map(({ id }) => id)];
}

/** Removes the before-images and the keys of operations that ended longer ago than the approved policy keeps them. */
export async function expireArchives(context: Context, source: Source, signal: AbortSignal): Promise<void> {
  const keepArchive = source.settings.retention?.keepArchive;
  if (keepArchive === undefined || !(await findApproval(context, policyOwnerOf(context, source)))) return;
  const holds = (await readHolds(context, source.id)).map(({ id }) => id).join();
  const due = await context.store
    .select(operationColumns)
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, source.id),
        isNotNull(operations.startedAt),
        eq(operations.needsRunner, false),
        isNull(operations.followAt),
        lt(operations.finishedAt, new Date(context.now().getTime() - keepArchive)),
        sql`(${operations.expiredBesides} is null or ${operations.expiredBesides} not in ('', ${holds}))`,
      ),
    );
  const needed = due.length > 0 ? await findNeeded(context, source) : [];
  for (const operation of due) {
    if (needed.includes(operation.id)) continue;
    let isWhollyGone = true;
    for (const { id, rowCount } of await listBatches(context, operation)) {
      if (signal.aborted) return;
      if (!(await expireBatch(context, operation, id, rowCount))) isWhollyGone = false;
    }
    if (isWhollyGone) {
      for (const unused of await listObjectNames(context, operation.id)) {
        if (signal.aborted) return;
        await dropObject(context, unused);
      }
      await deleteFrozenRows(context, operation);
    }
    await updateOperation(context, operation, { expiredBesides: isWhollyGone ? '' : holds });
  }
}
