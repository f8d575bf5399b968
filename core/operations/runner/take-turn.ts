import { second } from '@/contract/duration';
import { type ConsoleError, isConsoleError } from '@/contract/errors';
import { type Context, requireSource } from '@/core/context';
import { findUnconfirmedBatch } from '@/core/operations/batches/batch-records';
import { inTurn, StaleTurn, type Turn } from '@/core/operations/batches/run-batch';
import { settleBatch } from '@/core/operations/batches/settle-batch';
import { whyVoid } from '@/core/operations/why-void';
import { runDryRun } from '@/core/operations/dry-run/run-dry-run';
import { endIfVoid, endOperation } from '@/core/operations/end-operation';
import { unendedStatuses } from '@/core/operations/state-machine';
import { doneCount, type StoredOperation } from '@/core/operations/stored-operation';
import { readHolds } from '@/core/retention/holds';
import { maskerFor } from '@/core/masking/masker';
import { isSourceError, isTemporary } from '@/outbox/source-error';
import { runFrozenBatch } from './frozen-batch';
import { readGate } from './gates';
import { nextSize, type Progress, targetMs } from './progress';
import { beginRun, pauseItself, showWaiting, whileRunning, windDown } from './run-status';
import { runSweepBatch } from './sweep-batch';

function complete(outer: Context, turn: Turn): Promise<void> {
  return inTurn(outer, turn, (context, operation) => endOperation(context, operation, 'completed', null));
}

async function advance(context: Context, turn: Turn, progress: Progress): Promise<void> {
  const { operation } = turn;
  if (doneCount(operation) >= operation.selected) return complete(context, turn);
  const gate = await readGate(context, turn, progress);
  if ('pause' in gate) return pauseItself(context, operation, gate.pause, gate.cause);
  if ('wait' in gate) {
    progress.notBefore = Date.now() + second / 2;
    return showWaiting(context, operation, gate.wait);
  }

  const { sweep } = operation;
  const startedAt = Date.now();
  const end =
    sweep && sweep.cursor !== sweep.lastId
      ? await runSweepBatch(context, turn, sweep, progress, gate.most)
      : await runFrozenBatch(context, turn, progress, gate.most);
  if (end === 'finished') {
    // A runner that lost its lease for a while may have passed rows whose batch was then withdrawn.
    if (!sweep) return void Object.assign(progress, { position: 0, notBefore: Date.now() + second });
    return complete(context, turn);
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
async function meetFailure(
  outer: Context,
  operation: StoredOperation,
  progress: Progress,
  error: ConsoleError,
): Promise<void> {
  const settings = outer.sources.get(operation.source)?.settings;
  const message = settings ? maskerFor(settings).text(error.message) : error.message;
  progress.notBefore = Date.now() + second;
  if (isSourceError(error, 'timedOut')) progress.size = Math.ceil(progress.size / 4);
  if (isSourceError(error) ? isTemporary(error) : error.code === 'store-unavailable') {
    return showWaiting(outer, operation, `Waiting to try again. ${message}`, true);
  }
  const audited = isSourceError(error) ? `The source answered with ${error.databaseCode}.` : message;
  await whileRunning(outer, operation, (context, current) =>
    endOperation(context, current, 'failed', message, audited),
  );
}

/** Does the one next thing that an operation needs. What is not yet settled always comes first. */
export async function takeTurn(
  context: Context,
  operation: StoredOperation,
  progress: Progress,
): Promise<void> {
  const { status, footprint } = operation;
  try {
    const unconfirmed = await findUnconfirmedBatch(context, operation);
    if (unconfirmed) return await settleBatch(context, operation, unconfirmed);
    if (unendedStatuses.includes(status) && whyVoid(context, operation))
      return await endIfVoid(context, operation.id);
    if (status === 'previewing') return await runDryRun(context, operation);
    if (status !== 'running' || !footprint) return await windDown(context, operation);
    if (!operation.startedAt) return await beginRun(context, operation);
    const holds = operation.kind === 'purge' ? await readHolds(context, operation.source) : [];
    await advance(
      context,
      { operation: { ...operation, footprint }, source: requireSource(context, operation.source), holds },
      progress,
    );
  } catch (error) {
    if (error instanceof StaleTurn) return;
    if (!isConsoleError(error)) throw error;
    await meetFailure(context, operation, progress, error);
  }
}
