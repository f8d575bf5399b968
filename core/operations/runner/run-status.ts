import { kindTraits } from '@/contract/kinds';
import { type Context, inTransaction } from '@/core/context';
import { whyUnauthorized } from '@/core/operations/approval-rules';
import { findUnconfirmedBatch } from '@/core/operations/batches/batch-records';
import { closingCounts, endOperation } from '@/core/operations/end-operation';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import { followEarlierReplays, followRunningMs } from '@/core/operations/outcomes/follow-replay';
import { takeFinishedRows } from '@/core/operations/outcomes/take-rows';
import { refuseUnconfirmedSelection } from '@/core/operations/outcomes/unconfirmed-rows';
import { detachedPartitionOf } from '@/core/operations/partitions/stored-partitions';
import {
  auditOperation,
  lockOperation,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';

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

export async function beginRun(outer: Context, approved: StoredOperation): Promise<void> {
  await refuseUnconfirmedSelection(outer, approved);
  await followEarlierReplays(outer, approved);
  await whileRunning(outer, approved, async (context, operation) => {
    if (operation.startedAt) return;
    // A part's parent has checked this for the whole run.
    const why = operation.parentId ? undefined : await whyUnauthorized(context, operation);
    if (why) return endOperation(context, operation, 'fail', why);
    await takeFinishedRows(context, operation);
    const startedAt = context.now();
    const followAt = kindTraits[operation.kind].followsDelivery
      ? new Date(startedAt.getTime() + followRunningMs)
      : null;
    await updateOperation(context, operation, { startedAt, followAt });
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

/** Marks an operation that is neither previewing nor running as needing no runner, once its last batch or partition is settled. */
export function releaseOperation(outer: Context, seen: StoredOperation): Promise<void> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, seen.id);
    const { status, startedAt, finishedAt } = operation;
    // It has only just ended, and its kind's `afterEnd` has yet to run.
    if (finishedAt && !seen.finishedAt) return;
    if (status === 'previewing' || status === 'running') return;
    if (detachedPartitionOf(operation) || (await findUnconfirmedBatch(context, operation))) return;
    if (finishedAt && !startedAt) await deleteFrozenRows(context, operation);
    await updateOperation(context, operation, {
      ...(finishedAt && closingCounts(operation, status === 'completed')),
      needsRunner: false,
    });
  });
}
