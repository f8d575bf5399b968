import { and, eq, gt, lt, type SQL, sql } from 'drizzle-orm';
import { dropObject } from '@/core/archive/objects';
import { openChunk, replaceChunk, writeReplacement } from '@/core/archive/rewrite-chunk';
import type { Context } from '@/core/context';
import { recordSkipped } from '@/core/operations/batches/run-batch';
import { inStep, StaleStep, type Step } from '@/core/operations/batches/step';
import { type FrozenRow, markRows, ofOperation } from '@/core/operations/frozen-rows';
import type { Progress } from '@/core/operations/runner/progress';
import { auditOperation, updateOperation } from '@/core/operations/stored-operation';
import { lostReason } from '@/core/operations/strategies/undo/origins';
import { operationRows, operations } from '@/db/schema/operations';
import { underHold } from '@/outbox/changes';
import { isUnderHold } from './search';

const largestChunk = 20_000;

/** Rewrites a chunk without these rows. The step's transaction swaps the chunk and counts the rows, or does neither. */
export async function eraseFromChunk(
  outer: Context,
  step: Step,
  batchId: number,
  rows: ({ id: string } | FrozenRow)[],
): Promise<number> {
  const { operation, holds } = step;
  const opened = await openChunk(outer, batchId);
  const wanted = new Set(rows.map(({ id }) => id));
  const kept = opened.images.filter((image) => !wanted.has(image.id) || isUnderHold(image, holds));
  const erased = opened.images.length - kept.length;
  const chunk = erased > 0 ? await writeReplacement(outer, operation, opened, kept) : undefined;

  const before = new Set(opened.images.map(({ id }) => id));
  const after = new Set(kept.map(({ id }) => id));
  const frozen = rows.filter((row): row is FrozenRow => 'position' in row);
  const isErased = ({ id }: FrozenRow): boolean => before.has(id) && !after.has(id);
  const applied = frozen.filter(isErased).map(({ position }) => ({ position }));
  const absent = opened.problem ? lostReason(opened.problem) : 'No longer in the archive';
  const skipped = frozen
    .filter((row) => !isErased(row))
    .map(({ id, position }) => ({ position, skipReason: after.has(id) ? underHold : absent }));

  await inStep(outer, step, async (context, current) => {
    if (chunk) {
      if (!(await replaceChunk(context, operation, opened, chunk, erased))) throw new StaleStep();
      await markRows(context, current, 'applied', applied);
      await updateOperation(context, current, { applied: current.applied + applied.length });
      const counted = frozen.length > 0 ? 'copies' : 'laterCopies';
      const sum = sql`(${operations.erasure} ->> ${counted}::text)::int + ${erased}::int`;
      await context.store
        .update(operations)
        .set({ erasure: sql`${operations.erasure} || jsonb_build_object(${counted}::text, ${sum})` })
        .where(eq(operations.id, operation.id));
    }
    await recordSkipped(context, current, skipped);
    if (chunk)
      await auditOperation(context, current, {
        action: 'archive.erased',
        detail: { batch: batchId, rows: erased },
      });
  });
  // If this fails, the erasure deletes the object before it completes.
  if (chunk) await dropObject(outer, opened.stored?.objectName);
  return erased;
}

/** Erases the next frozen copies, all of one chunk, and returns how many. Undefined if none is left. */
export async function eraseNextCopies(
  context: Context,
  step: Step,
  progress: Progress,
  most: number,
): Promise<number | undefined> {
  const { operation } = step;
  const { position, status, originBatchId } = operationRows;
  const waitingAfter = (after: number, size: number, condition?: SQL): Promise<FrozenRow[]> =>
    context.store
      .select()
      .from(operationRows)
      .where(and(ofOperation(operation), gt(position, after), eq(status, 'waiting'), condition))
      .orderBy(position)
      .limit(size);
  const [first] = await waitingAfter(progress.copiesThrough ?? operation.preview?.erasure?.rows ?? 0, 1);
  if (!first?.originBatchId) {
    progress.copiesThrough = operation.selected;
    return undefined;
  }
  // It locks nothing in the source, so unless it has a pace, a chunk is rewritten only once.
  const size = operation.rowsPerSecond === null ? largestChunk : most;
  const inChunk = and(eq(originBatchId, first.originBatchId), lt(position, first.position + size));
  const rows = await waitingAfter(first.position - 1, size, inChunk);
  const erased = await eraseFromChunk(context, step, first.originBatchId, rows);
  progress.copiesThrough = rows.at(-1)?.position;
  return erased;
}
