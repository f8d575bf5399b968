// A store that was restored from a backup lacks the batches that ran after it, so it cannot say which rows are left.
import { and, eq, sql } from 'drizzle-orm';
import { isConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import { type Context, inTransaction } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import { markRows, pagesOfFrozenRows } from '@/core/operations/frozen-rows';
import { strategyOf } from '@/core/operations/kinds/kinds';
import { stopRun } from '@/core/operations/stop-run';
import {
  auditOperation,
  doneCount,
  lockOperation,
  storeWasRestored,
} from '@/core/operations/stored-operation';
import { operationRows, operations } from '@/db/schema/operations';

/** Waiting rows that have been written since the dry run. A batch that the store has lost may have written them. */
async function findDoubtfulRows(context: Context, { operation, source }: Step): Promise<number[]> {
  const positions: number[] = [];
  for await (const rows of pagesOfFrozenRows(context, operation, eq(operationRows.status, 'waiting'))) {
    const untouched = await source.outbox.batches.untouched(operation.changeSummary, rows);
    for (const { id, position } of rows) if (!untouched.has(id)) positions.push(position);
  }
  return positions;
}

/** A sweep froze no rows, so all that it can tell is how many fewer are left than should be. */
async function countDoubtfulSweptRows(context: Context, { operation, source }: Step): Promise<number> {
  if (!operation.sweep) return 0;
  try {
    const { unchanged } = await strategyOf(operation).compare(context, source, operation);
    return Math.max(operation.selected - doneCount(operation) - unchanged, 0);
  } catch (error) {
    // The table is too large to count.
    if (isConsoleError(error) && error.code === 'not-supported') return 0;
    throw error;
  }
}

/** Marks the rows in doubt as unknown, so that they are never run again, and pauses the operation until a person has looked. */
export async function stopAfterRestore(outer: Context, step: Step): Promise<void> {
  const positions = await findDoubtfulRows(outer, step);
  const unknown = positions.length + (await countDoubtfulSweptRows(outer, step));
  await inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, step.operation.id);
    if (!operation.storeWasRestored || operation.finishedAt) return;
    for (let from = 0; from < positions.length; from += 5000)
      await markRows(
        context,
        operation,
        'unknown',
        positions.slice(from, from + 5000).map((position) => ({ position })),
      );
    await context.store
      .update(operations)
      .set({ unknown: operation.unknown + unknown, storeIdentity: sql`store_identity()` })
      .where(eq(operations.id, operation.id));
    const doubt =
      unknown > 0
        ? ` It may have changed ${countOf(unknown, 'more row')}, which now count as unknown and are not run again.`
        : '';
    const reason = `The console's store was restored from a backup, or failed over, and may lack the end of this run.${doubt}`;
    await auditOperation(context, operation, {
      action: 'operation.rechecked',
      reason,
      detail: { event: 'storeRestored', unknown },
    });
    await stopRun(context, operation, 'storeRestored', reason);
  });
}

/** A paused operation has no runner to notice, and its page should say so before anyone resumes it. */
export async function wakePausedAfterRestore({ store }: Context): Promise<void> {
  const isUnchecked = and(
    eq(operations.status, 'paused'),
    eq(operations.needsRunner, false),
    storeWasRestored,
  );
  if ((await store.$count(operations, isUnchecked)) > 0)
    await store.update(operations).set({ needsRunner: true }).where(isUnchecked);
}
