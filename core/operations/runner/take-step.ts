import { second } from '@/contract/duration';
import { type ConsoleError, isConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { type Context, findSource } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { findUnconfirmedBatch } from '@/core/operations/batches/batch-records';
import { settleBatch } from '@/core/operations/batches/settle-batch';
import { inStep, StaleStep, type Step } from '@/core/operations/batches/step';
import { runDryRun } from '@/core/operations/dry-run/run-dry-run';
import { endIfVoid, endOperation } from '@/core/operations/end-operation';
import { strategyOf } from '@/core/operations/kinds/kinds';
import { doneCount, sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { whyVoid } from '@/core/operations/why-void';
import { readHolds } from '@/core/protection/holds';
import { isSourceError, isTemporary } from '@/outbox/source-error';
import { readGate } from './gates';
import { nextSize, type Progress, targetMs } from './progress';
import { beginRun, pauseItself, releaseOperation, showWaiting, whileRunning } from './run-status';

function complete(outer: Context, step: Step): Promise<void> {
  return inStep(outer, step, (context, operation) => endOperation(context, operation, 'complete', null));
}

async function advance(context: Context, step: Step, progress: Progress): Promise<void> {
  const { operation } = step;
  if (doneCount(operation) >= operation.selected) return complete(context, step);
  const gate = await readGate(context, step, progress);
  if ('pause' in gate) return pauseItself(context, operation, gate.pause, gate.cause);
  if ('wait' in gate) {
    progress.notBefore = Date.now() + second / 2;
    return showWaiting(context, operation, gate.wait);
  }

  const { sweep } = operation;
  const startedAt = Date.now();
  const end = await strategyOf(operation).runBatch(context, step, progress, gate.most);
  if (end === 'finished') {
    // A runner that lost its lease for a while may have passed rows whose batch was then withdrawn.
    if (!sweep) return void Object.assign(progress, { position: 0, notBefore: Date.now() + second });
    return complete(context, step);
  }
  const tookMs = (('rows' in end && end.restsFrom) || Date.now()) - startedAt;
  progress.size =
    'halve' in end
      ? Math.ceil(end.halve / 2)
      : Math.min(nextSize(gate.most, tookMs, targetMs[sweep ? 'sweep' : 'frozen']), end.room ?? Infinity);
  progress.lastBatch = { startedAt, tookMs, rows: 'rows' in end ? end.rows : 0 };
  await showWaiting(
    context,
    operation,
    progress.lockedSince === undefined ? null : 'Waiting for rows that another transaction has locked.',
  );
}

/** Waits out what can pass by itself. Anything else would fail again in the same way, and ends the run. */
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
  if (isSourceError(error) ? isTemporary(error) : error.code === 'store-unavailable') {
    return showWaiting(outer, operation, `Waiting to try again. ${message}`, true);
  }
  const audited = isSourceError(error) ? `The source answered with ${error.databaseCode}.` : message;
  await whileRunning(outer, operation, (context, current) =>
    endOperation(context, current, 'fail', message, audited),
  );
}

/** Does the one next thing that an operation needs. An unconfirmed batch is always settled first. */
export async function takeStep(
  context: Context,
  operation: StoredOperation,
  progress: Progress,
): Promise<void> {
  const { status, changeSummary } = operation;
  try {
    const unconfirmed = await findUnconfirmedBatch(context, operation);
    if (unconfirmed) return await settleBatch(context, operation, unconfirmed);
    if (unendedStatuses.includes(status) && whyVoid(context, operation))
      return await endIfVoid(context, operation.id);
    if (status === 'previewing') return await runDryRun(context, operation);
    if (status !== 'running' || !changeSummary) return await releaseOperation(context, operation);
    if (!operation.startedAt) return await beginRun(context, operation);
    const holds = kindTraits[operation.kind].respectsHolds
      ? await readHolds(context, operation.sourceId)
      : [];
    await advance(
      context,
      { operation: { ...operation, changeSummary }, source: sourceOf(context, operation), holds },
      progress,
    );
  } catch (error) {
    if (error instanceof StaleStep) return;
    if (!isConsoleError(error)) throw error;
    await waitOrFail(context, operation, progress, error);
  }
}
