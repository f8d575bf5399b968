import type { Context } from '@/core/context';
import { holdLease, releaseLeases } from '@/core/leases';
import { leaseOf } from '@/core/operations/batches/run-batch';
import { loadOperation } from '@/core/operations/stored-operation';
import { repeat, rest } from '@/core/repeat';
import { newProgress, nextBatchAt } from './progress';
import { takeTurn } from './take-turn';

/** The longest that a resting runner takes to notice a decision. */
export const pollMs = 150;

/** Works on an operation until it needs no runner, the signal fires or the lease is lost; not at all if another has it. */
export async function runOperation(context: Context, id: string, signal: AbortSignal): Promise<void> {
  if (!(await holdLease(context, leaseOf(id)))) return;
  const over = new AbortController();
  const renewing = repeat(context, context.config.takeoverAfter / 4, over.signal, async () => {
    if (!(await holdLease(context, leaseOf(id)))) over.abort();
  });
  try {
    const progress = newProgress();
    while (!signal.aborted && !over.signal.aborted) {
      const operation = await loadOperation(context, id);
      if (!operation.needsRunner) break;
      const dueAt =
        operation.status === 'running' ? nextBatchAt(progress, operation.rowsPerSecond) : progress.notBefore;
      if (dueAt - Date.now() >= 1) await rest(Math.min(dueAt - Date.now(), pollMs), signal);
      else await takeTurn(context, operation, progress);
    }
  } finally {
    over.abort();
    await renewing;
    await releaseLeases(context, leaseOf(id));
  }
}
