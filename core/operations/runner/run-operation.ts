import type { Context } from '@/core/context';
import { holdLease, releaseLeases } from '@/core/leases';
import { leaseOf } from '@/core/operations/batches/step';
import { loadOperation, operationLoader, type StoredOperation } from '@/core/operations/stored-operation';
import { belongsElsewhere } from '@/core/operations/why-void';
import { repeat, rest } from '@/core/repeat';
import { newProgress, nextBatchAt, pollMs, type Progress } from './progress';
import { takeStep } from './take-step';
import { runParts } from '@/core/operations/group/run-parts';

function msUntilDue({ status, rowsPerSecond }: StoredOperation, progress: Progress): number {
  return Math.ceil(
    (status === 'running' ? nextBatchAt(progress, rowsPerSecond) : progress.notBefore) - Date.now(),
  );
}

async function takeSteps(context: Context, id: string, signal: AbortSignal): Promise<void> {
  const progress = newProgress();
  const load = operationLoader(context, id);
  while (!signal.aborted) {
    const operation = await load();
    if (!operation.needsRunner || (await belongsElsewhere(context, operation))) break;
    if (msUntilDue(operation, progress) <= 1) await takeStep(context, operation, progress);
    const restMs = Math.min(msUntilDue(operation, progress), pollMs);
    if (restMs > 1) await rest(restMs, signal);
  }
}

/** Works on an operation until it needs no runner, the signal fires or the lease is lost; not at all if another has it. */
export async function runOperation(context: Context, id: string, signal: AbortSignal): Promise<void> {
  if (!(await holdLease(context, leaseOf(id)))) return;
  const over = new AbortController();
  const renewing = repeat(context, context.config.takeoverAfter / 4, over.signal, async () => {
    if (!(await holdLease(context, leaseOf(id)))) over.abort();
  });
  try {
    const { hasParts } = await loadOperation(context, id);
    await (hasParts ? runParts : takeSteps)(context, id, AbortSignal.any([signal, over.signal]));
  } finally {
    over.abort();
    await renewing;
    await releaseLeases(context, leaseOf(id));
  }
}
