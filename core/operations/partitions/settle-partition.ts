import { second } from '@/contract/duration';
import { isConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import type { Progress } from '@/core/operations/runner/progress';
import { auditOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { findOwnDatabase } from '@/core/operations/why-void';
import type { StoredPartition } from '@/db/schema/operations';
import { closeStagedBatches, withdrawStagedBatches } from './staged-batches';
import { acceptOwnRewrite, unlessChanged, updatePartition } from './stored-partitions';

const settled = { problem: null, copy: undefined };

/** Only the partition that was being copied has staged batches. */
export function recordDrop(
  outer: Context,
  operation: StoredOperation,
  partition: StoredPartition,
): Promise<void> {
  return unlessChanged(outer, operation, partition, async (context, current) => {
    await updatePartition(context, current, partition, { ...settled, status: 'dropped' });
    if (!partition.copy) return;
    const rows = await closeStagedBatches(context, current, 'applied');
    const { name, bounds, bytes } = partition;
    await auditOperation(context, current, {
      action: 'partition.dropped',
      detail: { partition: name, bounds, rows, bytes },
    });
  });
}

/** What was copied may be all that is left of it, so that is kept. */
function recordLoss(outer: Context, operation: StoredOperation, partition: StoredPartition): Promise<void> {
  return unlessChanged(outer, operation, partition, async (context, current) => {
    const reason = 'Someone else dropped or renamed it.';
    await updatePartition(context, current, partition, {
      ...settled,
      status: 'kept',
      reason,
      wasDetached: false,
    });
    const rows = partition.copy ? await closeStagedBatches(context, current, 'unknown') : 0;
    await auditOperation(context, current, {
      action: 'partition.missing',
      reason,
      detail: { partition: partition.name, rows },
    });
  });
}

async function recordAttach(
  outer: Context,
  operation: StoredOperation,
  partition: StoredPartition,
): Promise<void> {
  if (partition.copy) await withdrawStagedBatches(outer, operation, partition);
  await unlessChanged(outer, operation, partition, async (context, current) => {
    await updatePartition(context, current, partition, {
      ...settled,
      status: partition.reason ? 'kept' : 'planned',
    });
    await auditOperation(context, current, {
      action: 'partition.attached',
      detail: { partition: partition.name },
    });
  });
}

/** Puts a partition back in its table, unless it turns out to be dropped. It keeps trying, and says why it cannot. */
export async function settlePartition(
  context: Context,
  operation: StoredOperation,
  partition: StoredPartition,
  progress: Progress,
): Promise<void> {
  const showProblem = async (problem: string): Promise<void> => {
    progress.notBefore = Date.now() + second;
    if (problem === partition.problem) return;
    await unlessChanged(context, operation, partition, (inner, current) =>
      updatePartition(inner, current, partition, { problem }),
    );
  };
  const { changeSummary } = operation;
  const source = findOwnDatabase(context, operation);
  if (!source || !changeSummary) return showProblem('The config no longer leads to its database.');
  let exists: boolean;
  try {
    exists = await source.outbox.partitions.attach({ changeSummary, partition });
    await acceptOwnRewrite(context, source, operation);
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    return showProblem(maskerFor(source.settings).text(error.message));
  }
  if (exists) return recordAttach(context, operation, partition);
  return (partition.status === 'dropping' ? recordDrop : recordLoss)(context, operation, partition);
}
