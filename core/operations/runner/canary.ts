import { describeDuration, second } from '@/contract/duration';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { inStep, StaleStep, type Step } from '@/core/operations/batches/step';
import type { Gate } from '@/core/operations/kinds/kind';
import { storeOutcomes } from '@/core/operations/outcomes/store-outcomes';
import {
  describeFailedCanary,
  type OutcomeTally,
  tallyOutcomes,
} from '@/core/operations/outcomes/tally-outcomes';
import {
  auditOperation,
  isAutoReplay,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import type { Progress } from './progress';
import type { SourceSettings } from '@/contract/config/source';

/** How long a canary that can no longer pass waits for its other rows, so that the stop gives the whole count. */
const lateRowsMs = 10 * second;

export const awaitsCanary = ({ canary, canaryPassed }: StoredOperation): boolean =>
  canary > 0 && !canaryPassed;

/** Undefined if a canary with these outcomes has passed. */
export function verdictOnCanary(
  context: Context,
  canary: OutcomeTally,
  { canaryTimeout, maxDeadShare }: Pick<SourceSettings['pace'], 'canaryTimeout' | 'maxDeadShare'>,
  progress: Progress,
): Exclude<Gate, { most: number }> | undefined {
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
  return undefined;
}

/** Call it with the operation locked. */
export async function passCanary(
  context: Context,
  operation: StoredOperation,
  { rows, waiting, dead }: OutcomeTally,
): Promise<void> {
  await updateOperation(context, operation, { canaryPassed: true });
  await auditOperation(context, operation, { action: 'canary.passed', detail: { rows, waiting, dead } });
}

/** Undefined once the canary has passed. Its rows are all that the replay has applied so far. */
export async function judgeCanary(
  context: Context,
  step: Step,
  progress: Progress,
): Promise<Gate | undefined> {
  const { operation, source } = step;
  const { pace } = source.settings;
  // With nobody watching, the cause counts as over only if every row of the canary gets through.
  const maxDeadShare = isAutoReplay(operation) ? 0 : pace.maxDeadShare;
  if (!(await storeOutcomes(context, source, operation))) throw new StaleStep();
  const canary = await tallyOutcomes(context, operation);
  const verdict = verdictOnCanary(context, canary, { ...pace, maxDeadShare }, progress);
  if (!verdict)
    await inStep(context, step, (transaction, current) => passCanary(transaction, current, canary));
  return verdict;
}
