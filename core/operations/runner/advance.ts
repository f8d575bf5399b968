import type { ChangeSummary } from '@/contract/change-summary';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { checkIncarnation } from '@/core/operations/batches/check-incarnation';
import { inStep, type Step } from '@/core/operations/batches/step';
import { endOperation } from '@/core/operations/end-operation';
import type { Gate } from '@/core/operations/kinds/kind';
import { kinds, strategyOf } from '@/core/operations/kinds/kinds';
import { nextPartitionOf } from '@/core/operations/partitions/stored-partitions';
import { stopRun } from '@/core/operations/stop-run';
import { doneCount, sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { readGate } from './gates';
import { paceNextBatch } from './pace-next-batch';
import type { Progress } from './progress';
import { showWaiting, whileRunning } from './run-status';

/** Returns whether the source has failed over, restarted or been restored since the operation last looked. */
export async function sourceHasChanged(
  context: Context,
  operation: StoredOperation,
  changeSummary: ChangeSummary,
): Promise<boolean> {
  return checkIncarnation(
    context,
    operation,
    await sourceOf(context, operation).outbox.incarnation(changeSummary),
  );
}

async function obey(
  outer: Context,
  { operation }: Step,
  progress: Progress,
  gate: Exclude<Gate, { most: number }>,
): Promise<void> {
  if ('wait' in gate) {
    progress.notBefore = Date.now() + second / 2;
    return showWaiting(outer, operation, gate.wait);
  }
  // Rows that a failover has rolled back look as if they had died again.
  if (await sourceHasChanged(outer, operation, operation.changeSummary)) return;
  await whileRunning(outer, operation, (context, current) =>
    stopRun(context, current, gate.stop, gate.reason, gate.cause),
  );
}

async function complete(outer: Context, step: Step, progress: Progress): Promise<void> {
  const gate = await kinds[step.operation.kind].lastGate?.(outer, step, progress);
  if (gate && !('most' in gate)) return obey(outer, step, progress, gate);
  await inStep(outer, step, (context, operation) => endOperation(context, operation, 'complete', null));
}

/** Runs the next batch of a running operation, or waits, stops or completes it. */
export async function advance(context: Context, step: Step, progress: Progress): Promise<void> {
  const { operation } = step;
  // An empty partition is dropped too.
  if (doneCount(operation) >= operation.selected && !nextPartitionOf(operation))
    return complete(context, step, progress);
  const gate = await readGate(context, step, progress);
  if (!('most' in gate)) return obey(context, step, progress, gate);

  const { sweep } = operation;
  const startedAt = Date.now();
  const end = await strategyOf(operation).runBatch(context, step, progress, gate.most);
  if (end === 'finished') {
    // A runner that lost its lease for a while may have passed rows whose batch was then withdrawn.
    if (!sweep) return void Object.assign(progress, { position: 0, notBefore: Date.now() + second });
    return complete(context, step, progress);
  }
  await paceNextBatch(context, step, progress, { startedAt, most: gate.most, end });
  await showWaiting(
    context,
    operation,
    progress.lockedSince === undefined ? null : 'Waiting for rows that another transaction has locked.',
  );
}
