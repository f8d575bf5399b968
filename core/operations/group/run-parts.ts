import { second } from '@/contract/duration';
import { type Context, inTransaction } from '@/core/context';
import { endIfVoid } from '@/core/operations/end-operation';
import { awaitsCanary } from '@/core/operations/runner/canary';
import { newProgress, pollMs, type Progress } from '@/core/operations/runner/progress';
import { takeStep } from '@/core/operations/runner/take-step';
import { loadOperation, lockOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { belongsElsewhere, whyNotRunnable } from '@/core/operations/why-void';
import { rest } from '@/core/repeat';
import { followParts } from './follow-parts';
import { isCanaryOut, judgeGroupCanary, shareCanary } from './group-canary';
import { type PartQueue, partQueue } from './part-queue';
import { type PartState, readPartStates } from './part-states';
import { lockAndSum } from './sum-parts';

function readAndFollow(outer: Context, id: string): Promise<{ parent: StoredOperation; parts: PartState[] }> {
  return inTransaction(outer, async (context) => {
    // The parts come first, so that the sums are no older than the statuses by which the parent may end.
    await lockOperation(context, id);
    const parts = await readPartStates(context, { id });
    const before = await lockAndSum(context, id);
    if (!whyNotRunnable(context, before))
      await followParts(context, before, parts, awaitsCanary(before) && isCanaryOut(before, parts));
    return { parent: await loadOperation(context, id), parts };
  });
}

async function advanceCanary(
  context: Context,
  parent: StoredOperation,
  parts: PartState[],
  queue: PartQueue,
  progress: Progress,
): Promise<void> {
  queue.offer(shareCanary(parent, parts, queue.isResting));
  if (!isCanaryOut(parent, parts) || Date.now() < progress.notBefore) return;
  await judgeGroupCanary(context, parent, progress);
  progress.notBefore = Date.now() + second / 2;
}

/** Runs the parts of an operation on a group, until neither it nor they need a runner. Call it with its lease. */
export async function runParts(context: Context, id: string, outerSignal: AbortSignal): Promise<void> {
  const over = new AbortController();
  const signal = AbortSignal.any([outerSignal, over.signal]);
  const queue = partQueue(context, signal);
  const progress = newProgress();
  try {
    while (!signal.aborted) {
      const wasIdle = queue.isIdle();
      const { parent, parts } = await readAndFollow(context, id);
      const waiting = parts.filter(({ needsRunner }) => needsRunner);
      if ((!parent.needsRunner && waiting.length === 0) || (await belongsElsewhere(context, parent))) break;
      if (whyNotRunnable(context, parent)) await endIfVoid(context, id);

      const isRunning = parent.status === 'running' && parent.startedAt !== null;
      if (!isRunning || !awaitsCanary(parent)) {
        const mayWork = ({ status }: PartState): boolean => isRunning || status !== 'running';
        queue.offer(waiting.filter(mayWork).map((part) => ({ ...part, mostRows: isRunning ? Infinity : 0 })));
      }
      // The canary is shared out anew only when no part has changed rows since they were counted.
      else if (wasIdle) await advanceCanary(context, parent, parts, queue, progress);
      if (parent.needsRunner && parent.status !== 'running' && parent.status !== 'previewing')
        await takeStep(context, parent, progress);
      await Promise.race([rest(pollMs, signal), ...(queue.isIdle() ? [] : [queue.finished()])]);
    }
  } finally {
    over.abort();
    await queue.finished();
  }
}
