import { describeDuration, second } from '@/contract/duration';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { inStep, StaleStep, type Step } from '@/core/operations/batches/step';
import type { Gate } from '@/core/operations/kinds/kind';
import { storeOutcomes } from '@/core/operations/outcomes/store-outcomes';
import { describeFailedCanary, tallyOutcomes } from '@/core/operations/outcomes/tally-outcomes';
import { auditOperation, isAutoReplay, updateOperation } from '@/core/operations/stored-operation';
import type { Progress } from './progress';

/** How long a canary that can no longer pass waits for its other rows, so that the stop gives the whole count. */
const lateRowsMs = 10 * second;

/** Undefined once the canary has passed. Its rows are all that the replay has applied so far. */
export async function judgeCanary(
  context: Context,
  step: Step,
  progress: Progress,
): Promise<Gate | undefined> {
  const { operation, source } = step;
  const { canaryTimeout } = source.settings.pace;
  // With nobody watching, the cause counts as over only if every row of the canary gets through.
  const maxDeadShare = isAutoReplay(operation) ? 0 : source.settings.pace.maxDeadShare;
  if (!(await storeOutcomes(context, source, operation))) throw new StaleStep();
  const canary = await tallyOutcomes(context, operation);
  const { rows, waiting, dead, lost } = canary;
  const now = context.now().getTime();
  const hasTimedOut = now - (progress.canarySentAt ??= now) >= canaryTimeout;
  const wait = { wait: "Waiting for the relay's verdict on the canary." };

  if (dead + lost > rows * maxDeadShare) {
    const hasWaited = hasTimedOut || now - (progress.canaryFailedAt ??= now) >= lateRowsMs;
    return waiting === 0 || hasWaited ? { stop: 'canary', ...describeFailedCanary(canary) } : wait;
  }
  if (dead + lost + waiting > rows * maxDeadShare) {
    const reason = `The relay has not picked up the canary: ${waiting} of ${countOf(rows, 'row')} still wait after ${describeDuration(canaryTimeout)}.`;
    return hasTimedOut ? { stop: 'canary', reason } : wait;
  }
  await inStep(context, step, async (transaction, current) => {
    await updateOperation(transaction, current, { canaryPassed: true });
    await auditOperation(transaction, current, { action: 'canary.passed', detail: { rows, waiting, dead } });
  });
  return undefined;
}
