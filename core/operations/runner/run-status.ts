import { type Context, inTransaction } from '@/core/context';
import { whyUnauthorized } from '@/core/operations/approval-rules';
import { findUnconfirmedBatch } from '@/core/operations/batches/batch-records';
import { closingCounts, endOperation } from '@/core/operations/end-operation';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import {
  auditOperation,
  lockOperation,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';

/** Runs `change` with the operation locked, unless a person has paused or ended it meanwhile. */
export function whileRunning(
  outer: Context,
  { id }: StoredOperation,
  change: (context: Context, operation: StoredOperation) => Promise<void>,
): Promise<void> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    if (operation.status === 'running') await change(context, operation);
  });
}

export function beginRun(outer: Context, approved: StoredOperation): Promise<void> {
  return whileRunning(outer, approved, async (context, operation) => {
    if (operation.startedAt) return;
    const why = await whyUnauthorized(context, operation);
    if (why) return endOperation(context, operation, 'fail', why);
    await updateOperation(context, operation, { startedAt: context.now() });
    await auditOperation(context, operation, {
      action: 'operation.started',
      detail: { selected: operation.selected },
    });
  });
}

/** Says what a running operation is waiting for, or with null that it no longer is. */
export async function showWaiting(
  outer: Context,
  seen: StoredOperation,
  statusReason: string | null,
  failing = false,
): Promise<void> {
  if (seen.statusReason === statusReason) return;
  await whileRunning(outer, seen, (context, operation) =>
    updateOperation(context, operation, { statusReason, failing }),
  );
}

/** `cause` comes from a row's error, so it is shown and not audited. */
export function pauseItself(
  outer: Context,
  seen: StoredOperation,
  reason: string,
  cause?: string,
): Promise<void> {
  return whileRunning(outer, seen, async (context, operation) => {
    const statusReason = cause === undefined ? reason : `${reason} The cause of one: ${cause}`;
    await changeStatus(context, operation, 'pause', { statusReason, pausedItself: true });
    await auditOperation(context, operation, {
      action: 'operation.paused',
      reason,
      detail: { pausedItself: true },
    });
  });
}

/** Marks an operation that is neither previewing nor running as needing no runner, once its last batch is settled. */
export function releaseOperation(outer: Context, { id }: StoredOperation): Promise<void> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    const { status, startedAt, finishedAt } = operation;
    if (status === 'previewing' || status === 'running' || (await findUnconfirmedBatch(context, operation)))
      return;
    if (finishedAt && !startedAt) await deleteFrozenRows(context, operation);
    await updateOperation(context, operation, {
      ...(finishedAt && closingCounts(operation)),
      needsRunner: false,
    });
  });
}
