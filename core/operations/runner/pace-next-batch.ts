import { second } from '@/contract/duration';
import type { HoldingBackReason } from '@/contract/speed';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import { doneCount, updateOperation } from '@/core/operations/stored-operation';
import type { BatchLoad } from '@/outbox/activity';
import { type BatchDone, type BatchEnd, longestBatchMs, nextSize, pacedAt, type Progress } from './progress';
import { measure } from './speedometer';
import { fullSpeed, judgeLoad, newThrottle, type Throttle, type Verdict } from './throttle';

interface RanBatch {
  startedAt: number;
  /** The most rows or keys that it was allowed. */
  most: number;
  end: Exclude<BatchEnd, 'finished'>;
}

const throttles = new WeakMap<Step['source']['server'], Throttle>();

async function judgeServer(
  { operation, source }: Step,
  load: BatchLoad | undefined,
  tookMs: number,
): Promise<Verdict> {
  const { server, settings, outbox } = source;
  if (!settings.pace.yield) return fullSpeed;
  const throttle = throttles.get(server) ?? newThrottle();
  throttles.set(server, throttle);
  const seen = load ?? {
    before: await outbox.batches.activity(operation.changeSummary),
    after: null,
    workMs: tookMs,
  };
  return judgeLoad(throttle, seen, settings.pace, Date.now());
}

/** Once a second is enough for the progress card. The last batch is stored too, for the next dry run's estimate. */
async function storeSpeed(
  context: Context,
  { operation }: Step,
  { speedometer, lastBatch }: Progress,
  rowsPerSecond: number,
  reason: HoldingBackReason | null,
): Promise<void> {
  const { stored } = speedometer;
  const isLast = doneCount(operation) + lastBatch.rows >= operation.selected;
  if (stored && !isLast && Date.now() - stored.at < second) return;
  const at = context.now().toISOString();
  const holdingBack = reason && { reason, since: stored?.speed.holdingBack?.since ?? at };
  const speed = { at, rowsPerSecond, holdingBack };
  await updateOperation(context, operation, { speed });
  speedometer.stored = { speed, at: Date.now() };
}

/** Sets the size of the next batch and the rest before it, by how the last one went. */
export async function paceNextBatch(
  context: Context,
  step: Step,
  progress: Progress,
  { startedAt, most, end }: RanBatch,
): Promise<void> {
  const { state, rowsPerSecond } = step.operation;
  const tookMs = Date.now() - startedAt;
  const { rows, load, room = Infinity }: BatchDone = 'halve' in end ? { rows: 0 } : end;
  progress.lastBatch = { startedAt, rows };
  const { batchMs, slicing, restUntil, reason } = await judgeServer(step, load, tookMs);
  const isWanted = state === 'pending' || state === 'retrying' || state === 'inFlight';
  const aimMs = Math.min(batchMs, isWanted ? longestBatchMs.wantedRows : Infinity);
  progress.size =
    'halve' in end ? Math.ceil(end.halve / 2) : Math.min(nextSize(most, load?.workMs ?? tookMs, aimMs), room);
  progress.restUntil = restUntil;
  // A batch must not rest while it locks rows that the relay wants.
  progress.slicing = isWanted ? undefined : slicing;

  const measured = measure(progress.speedometer, rows, Math.max(tookMs, restUntil - startedAt));
  // A run that its own pace keeps slower is not being held back.
  const isHeldBack = Math.max(restUntil, Date.now()) > pacedAt(progress, rowsPerSecond);
  await storeSpeed(context, step, progress, measured, isHeldBack ? reason : null);
}
