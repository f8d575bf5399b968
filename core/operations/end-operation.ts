import { and, inArray, lte, min, or, sql } from 'drizzle-orm';
import { asSystem, type Context, inTransaction } from '@/core/context';
import { operations } from '@/db/schema/operations';
import type { SourceId } from '@/db/schema/sources';
import { findUnconfirmedBatch } from './batches/batch-records';
import {
  auditOperation,
  doneCount,
  lockOperation,
  operationColumns,
  type OperationChanges,
  type StoredOperation,
} from './stored-operation';
import {
  changeStatus,
  changeStatusOfParts,
  transitions,
  unendedStatuses,
  unstartedStatuses,
} from './transitions';
import { voidingColumns, whyVoid } from './why-void';
import { partsOf } from './group/parts';
import { sumParts } from './group/sum-parts';

type Ending = 'complete' | 'reject' | 'expire' | 'cancel' | 'fail';

/** Rows that a run never reached count as skipped, so that the counts add up. An estimated `selected` becomes the real count. */
export function closingCounts(
  operation: StoredOperation,
  hasCompleted: boolean,
  unconfirmedRows = 0,
): OperationChanges {
  if (operation.startedAt === null || operation.hasParts) return {};
  const accountedFor = doneCount(operation) + unconfirmedRows;
  if (operation.preview?.quality === 'estimate') return { selected: accountedFor };
  const left = operation.selected - accountedFor;
  // What a finished sweep did not find was changed, held or gone.
  const notRun = operation.notRun + (hasCompleted ? 0 : left);
  return { skipped: operation.skipped + left, notRun };
}

/** Ends the parts that are still open, and returns the parent's counts. */
async function endParts(
  context: Context,
  parent: StoredOperation,
  ending: Ending,
): Promise<OperationChanges> {
  const finishedAt = context.now();
  const { startedAt } = parent;
  if (startedAt) {
    const open = partsOf(parent, inArray(operations.status, unendedStatuses));
    // A part that never had its turn counts as started, so that the receipt lists its rows as not run.
    await context.store
      .update(operations)
      .set({ startedAt: sql`coalesce(${operations.startedAt}, ${startedAt.toISOString()})` })
      .where(open);
    for (const part of await context.store.select(operationColumns).from(operations).where(open))
      await closeOperation(context, part, ending, null);
  } else await changeStatusOfParts(context, parent, ending, { finishedAt });
  return sumParts(context, parent);
}

async function closeOperation(
  context: Context,
  operation: StoredOperation,
  ending: Ending,
  statusReason: string | null,
): Promise<OperationChanges> {
  const counts = operation.hasParts
    ? await endParts(context, operation, ending)
    : closingCounts(
        operation,
        ending === 'complete',
        (await findUnconfirmedBatch(context, operation))?.rowCount,
      );
  await changeStatus(context, operation, ending, {
    ...counts,
    statusReason,
    finishedAt: context.now(),
    followAt: operation.followAt && context.now(),
  });
  return counts;
}

/**
 * Call it with the operation locked. `auditReason` stands in where the reason is a source's error, which can quote
 * a row.
 */
export async function endOperation(
  context: Context,
  operation: StoredOperation,
  ending: Ending,
  statusReason: string | null,
  auditReason = statusReason,
): Promise<void> {
  const counts = await closeOperation(context, operation, ending, statusReason);
  const { selected, applied, skipped, unknown, notRun, rolledBack } = { ...operation, ...counts };
  await auditOperation(context, operation, {
    action: `operation.${transitions[ending].to}`,
    reason: auditReason,
    // In the receipt's words, which are finer than those of `counts`.
    detail: {
      selected,
      applied,
      skipped: skipped - notRun - rolledBack,
      unknown,
      notRun: notRun || undefined,
      rolledBack: rolledBack || undefined,
    },
  });
}

export function endIfVoid(outer: Context, id: string): Promise<void> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    const why = unendedStatuses.includes(operation.status) ? await whyVoid(context, operation) : undefined;
    if (why)
      await endOperation(
        asSystem(context, 'runner'),
        operation,
        unstartedStatuses.includes(operation.status) ? 'expire' : 'fail',
        why,
      );
  });
}

/** Operations that are bound alike are judged together, so that thousands of open ones cost little while none is void. */
export async function endVoidOperations(context: Context): Promise<void> {
  const { store } = context;
  const { id: _id, expiresAt, ...binding } = voidingColumns;
  const isUnended = inArray(operations.status, unendedStatuses);
  const alike = await store
    .select({ ...binding, expiresAt: min(expiresAt) })
    .from(operations)
    .where(isUnended)
    .groupBy(...Object.values(binding));
  const unbound: SourceId[] = [];
  for (const one of alike)
    if (await whyVoid(context, { ...one, expiresAt: null })) unbound.push(one.sourceId);
  const now = context.now();
  if (unbound.length === 0 && !alike.some((one) => one.expiresAt && one.expiresAt <= now)) return;
  const suspects = await store
    .select(voidingColumns)
    .from(operations)
    .where(and(isUnended, or(inArray(operations.sourceId, [...new Set(unbound)]), lte(expiresAt, now))))
    // A parent comes before its parts, and ends them all at once.
    .orderBy(operations.number);
  for (const operation of suspects)
    if (await whyVoid(context, operation)) await endIfVoid(context, operation.id);
}
