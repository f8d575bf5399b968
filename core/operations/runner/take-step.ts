import { storeFailureMessages } from '@/contract/api/store';
import { second } from '@/contract/duration';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { type Context, findSource, withFixedSources } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { findUnconfirmedBatch } from '@/core/operations/batches/batch-records';
import { settleBatch } from '@/core/operations/batches/settle-batch';
import { StaleStep } from '@/core/operations/batches/step';
import { runDryRun } from '@/core/operations/dry-run/run-dry-run';
import { endIfVoid, endOperation } from '@/core/operations/end-operation';
import { kinds } from '@/core/operations/kinds/kinds';
import { settlePartition } from '@/core/operations/partitions/settle-partition';
import { detachedPartitionOf } from '@/core/operations/partitions/stored-partitions';
import { sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { belongsElsewhere, whyVoid } from '@/core/operations/why-void';
import { readHolds } from '@/core/protection/holds';
import { backOffMs } from '@/core/tasks';
import { storeFailureOf } from '@/db/store-failure';
import { withPurpose } from '@/outbox/purpose';
import { isSourceError, isTemporary } from '@/outbox/source-error';
import { advance, sourceHasChanged } from './advance';
import type { Progress } from './progress';
import { stopAfterRestore } from './restored-store';
import { beginRun, releaseOperation, showWaiting, whileRunning } from './run-status';

/** Tries again later after a temporary failure. Any other would repeat itself, so it ends the run. */
async function waitOrFail(
  outer: Context,
  operation: StoredOperation,
  progress: Progress,
  error: ConsoleError,
): Promise<void> {
  const settings = findSource(outer, operation.sourceId)?.settings;
  const message = settings ? maskerFor(settings).text(error.message) : error.message;
  progress.notBefore = Date.now() + second;
  if (isSourceError(error, 'timedOut')) progress.size = Math.ceil(progress.size / 4);
  if (error.code === 'store-unavailable')
    progress.notBefore = Date.now() + backOffMs(progress.storeFailures++);
  if (isSourceError(error) ? isTemporary(error) : error.code === 'store-unavailable') {
    return showWaiting(outer, operation, `Waiting to try again. ${message}`, true);
  }
  const audited = isSourceError(error) ? `The source answered with ${error.databaseCode}.` : message;
  await whileRunning(outer, operation, (context, current) =>
    endOperation(context, current, 'fail', message, audited),
  );
}

async function nextStep(context: Context, operation: StoredOperation, progress: Progress): Promise<void> {
  const { status, changeSummary, incarnation } = operation;
  if (await belongsElsewhere(context, operation)) return void (progress.notBefore = Date.now() + second);
  const unconfirmed = await findUnconfirmedBatch(context, operation);
  if (unconfirmed) return settleBatch(context, operation, unconfirmed);
  if (unendedStatuses.includes(status) && (await whyVoid(context, operation)))
    return endIfVoid(context, operation.id);
  if (status === 'previewing') return runDryRun(context, operation);
  const detached = detachedPartitionOf(operation);
  if (detached && (status !== 'running' || operation.storeWasRestored))
    return settlePartition(context, operation, detached, progress);
  if (operation.finishedAt) await kinds[operation.kind].afterEnd?.(context, operation);
  const needsCheck = status === 'paused' && operation.storeWasRestored;
  if ((status !== 'running' && !needsCheck) || !changeSummary) return releaseOperation(context, operation);
  if (!operation.startedAt && !needsCheck) return beginRun(context, operation);
  // The first release recorded no incarnation.
  if (!incarnation) return void (await sourceHasChanged(context, operation, changeSummary));

  const holds = kindTraits[operation.kind].respectsHolds ? await readHolds(context, operation.sourceId) : [];
  const step = {
    operation: { ...operation, changeSummary, incarnation },
    source: sourceOf(context, operation),
    holds,
    slicing: progress.slicing,
  };
  if (operation.storeWasRestored) return stopAfterRestore(context, step);
  await advance(context, step, progress).catch(async (error: unknown) => {
    if (!isSourceError(error, 'incarnationChanged')) throw error;
    await sourceHasChanged(context, operation, changeSummary);
  });
}

/** Does the one next thing that an operation needs. An unconfirmed batch is always settled first. */
export async function takeStep(
  context: Context,
  operation: StoredOperation,
  progress: Progress,
): Promise<void> {
  try {
    const purpose = operation.status === 'previewing' ? 'background' : 'run';
    await withPurpose(purpose, () => nextStep(withFixedSources(context), operation, progress));
    progress.storeFailures = 0;
  } catch (error) {
    if (error instanceof StaleStep) return;
    const cause = storeFailureOf(error);
    const failure =
      cause === 'full' ? new ConsoleError('store-unavailable', storeFailureMessages[cause]) : error;
    if (!isConsoleError(failure)) throw error;
    await waitOrFail(context, operation, progress, failure);
  }
}
