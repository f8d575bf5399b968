import { describeDuration } from '@/contract/duration';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { inStep, type Step } from '@/core/operations/batches/step';
import { readAppliedIds } from '@/core/operations/frozen-rows';
import type { Gate } from '@/core/operations/kinds/kind';
import { auditOperation, doneCount, updateOperation } from '@/core/operations/stored-operation';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { Progress } from './progress';

const sampleSize = 200;
const leastDecided = 10;

/** What the relay has made of the replayed rows after this position: of all, or of a sample spread evenly over them. */
async function sampleVerdicts(
  context: Context,
  { operation, source }: Step,
  after: number,
): Promise<{ rows: number; waiting: number; dead: number; cause: string }> {
  const span = Math.max(doneCount(operation) - after, 0);
  const count = Math.min(span, sampleSize);
  const positions = Array.from(
    { length: count },
    (_, index) => after + 1 + Math.floor((index * span) / count),
  );
  const ids = await readAppliedIds(context, operation, positions);
  const found = [...(await source.outbox.changes.locate(operation.changeSummary, ids)).values()];
  const dead = found.filter(({ state }) => state === 'dead');
  return {
    rows: ids.length,
    waiting: found.filter(({ state }) => state === 'pending' || state === 'inFlight').length,
    dead: dead.length,
    cause: causeOf(source.settings, dead[0]?.error ?? null).template,
  };
}

/** Undefined once the canary has passed. */
export async function judgeCanary(
  context: Context,
  step: Step,
  progress: Progress,
): Promise<Gate | undefined> {
  const { maxDeadShare, canaryTimeout } = step.source.settings.pace;
  const { rows, waiting, dead, cause } = await sampleVerdicts(context, step, 0);
  if (dead > rows * maxDeadShare)
    return { pause: `${dead} of ${countOf(rows, 'canary row')} died again.`, cause };
  if (waiting + dead > rows * maxDeadShare) {
    const now = context.now().getTime();
    if (now - (progress.canarySentAt ??= now) < canaryTimeout)
      return { wait: "Waiting for the relay's verdict on the canary." };
    return {
      pause: `The relay has not picked up the canary: ${waiting} of ${countOf(rows, 'row')} still wait after ${describeDuration(canaryTimeout)}.`,
    };
  }
  await inStep(context, step, async (transaction, current) => {
    await updateOperation(transaction, current, { canaryPassed: true });
    await auditOperation(transaction, current, { action: 'canary.passed', detail: { rows, waiting, dead } });
  });
  return undefined;
}

/** Undefined unless too many of the rows that the relay has finished with are dead again. */
export async function judgeReplayedRows(context: Context, step: Step): Promise<Gate | undefined> {
  if (step.source.settings.states.dead === undefined) return undefined;
  const { rows, waiting, dead, cause } = await sampleVerdicts(context, step, step.operation.acceptedThrough);
  const decided = rows - waiting;
  if (decided < leastDecided || dead <= decided * step.source.settings.pace.maxDeadShare) return undefined;
  return { pause: `${dead} of ${countOf(decided, 'replayed row')} that were checked died again.`, cause };
}
