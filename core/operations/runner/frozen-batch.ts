import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { inTurn, recordSkipped, runBatch, type Turn } from '@/core/operations/batches/run-batch';
import { type FrozenRow, readFrozenRows } from '@/core/operations/frozen-rows';
import { applySteps, type BatchResult } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import { mayHoldLongText } from '@/outbox/postgres/dry-run/sizes';
import { planBatch } from './plan-batch';
import { type BatchEnd, mostBatchBytes, type Progress } from './progress';
import { blameARow } from './row-errors';
import { prepareUndo } from './undo-rows';

const lockPatienceMs = 10 * minute;
const scanSize = 10_000;

/** The next rows of this pass, or none at its end. Rows behind a locked one of their aggregate wait for the next pass. */
async function nextRows(
  context: Context,
  { operation }: Turn,
  progress: Progress,
  most: number,
): Promise<FrozenRow[]> {
  for (let size = most; ; size = scanSize) {
    const range = await readFrozenRows(context, operation, progress.position, size);
    const ready = range.filter(
      ({ status, aggregate }) =>
        status === 'waiting' && (aggregate === null || !progress.lockedAggregates?.has(aggregate)),
    );
    let bytes = 0;
    const tooMany = ready.findIndex(
      (row, index) =>
        index >= most ||
        (bytes += row.bytes) > mostBatchBytes ||
        row.originBatchId !== ready[0]?.originBatchId,
    );
    if (ready.length > 0 || range.length === 0)
      return tooMany === -1 ? ready : ready.slice(0, Math.max(tooMany, 1));
    progress.position += range.length;
  }
}

async function prepareChange(
  context: Context,
  turn: Turn,
  progress: Progress,
  rows: FrozenRow[],
): Promise<(transaction: Transaction) => Promise<BatchResult>> {
  const { kind } = turn.operation;
  if (kind === 'restore' || kind === 'recall') return prepareUndo(context, turn, progress, rows);
  return async (transaction) => {
    const { steps, exclusions } = await planBatch(context, transaction, turn, kind);
    const parksLongTexts = rows.some(({ bytes }) => mayHoldLongText(bytes));
    return applySteps(transaction, { ...steps, parksLongTexts }, rows, exclusions);
  };
}

function skip(context: Context, turn: Turn, rows: FrozenRow[], skipReason: string): Promise<void> {
  return inTurn(context, turn, (transaction, current) =>
    recordSkipped(
      transaction,
      current,
      rows.map(({ position }) => ({ position, skipReason })),
    ),
  );
}

function holdBack(progress: Progress, rows: FrozenRow[]): void {
  for (const { aggregate } of rows) (progress.lockedAggregates ??= new Set()).add(aggregate);
}

async function leaveLocked(
  context: Context,
  turn: Turn,
  progress: Progress,
  rows: FrozenRow[],
): Promise<void> {
  const now = context.now().getTime();
  if (now - (progress.lockedSince ??= now) > lockPatienceMs)
    return skip(context, turn, rows, 'Locked by another transaction for 10 minutes');
  holdBack(progress, rows);
}

async function changeRows(
  context: Context,
  turn: Turn,
  progress: Progress,
  rows: FrozenRow[],
): Promise<BatchEnd> {
  const change = await prepareChange(context, turn, progress, rows);
  const positions = new Map(rows.map(({ id, position }) => [id, position]));
  const positionOf = ({ id }: { id: string }): number => positions.get(id) ?? 0;
  const { record, locked, committedAt } = await runBatch(context, turn, async (transaction) => {
    const { changed, digests, beforeImages, skipped, locked } = await change(transaction);
    const marks = skipped.map((row) => ({ position: positionOf(row), skipReason: row.reason }));
    return {
      record: { rows: changed, positions: changed.map(positionOf), digests },
      beforeImages,
      skipped: marks,
      locked: new Set(locked),
    };
  });
  if (record.rows.length > 0) Object.assign(progress, { failuresInARow: 0, lockedSince: undefined });
  const stillLocked = rows.filter(({ id }) => locked.has(id));
  // A turn that has recorded something is over, so rows can be given up only by a batch of nothing else.
  if (stillLocked.length === rows.length) await leaveLocked(context, turn, progress, stillLocked);
  else holdBack(progress, stillLocked);
  return { rows: record.rows.length, restsFrom: committedAt };
}

/** Runs the next batch of the frozen set. The set is gone through in passes, until none leaves a locked row behind. */
export async function runFrozenBatch(
  context: Context,
  turn: Turn,
  progress: Progress,
  most: number,
): Promise<BatchEnd> {
  const rows = await nextRows(context, turn, progress, most);
  const last = rows.at(-1);
  if (!last) {
    if (!progress.lockedAggregates) return 'finished';
    Object.assign(progress, { position: 0, lockedAggregates: undefined, notBefore: Date.now() + second / 2 });
    return { rows: 0 };
  }
  try {
    const end = await changeRows(context, turn, progress, rows);
    progress.position = last.position;
    return end;
  } catch (error) {
    const blame = await blameARow(turn, error);
    // Halving finds the row, and lets the others through.
    if (rows.length > 1) return { halve: rows.length };
    if (blame.locked) await leaveLocked(context, turn, progress, rows);
    else await skip(context, turn, rows, blame.skipReason);
    Object.assign(progress, {
      position: last.position,
      failuresInARow: progress.failuresInARow + (blame.locked ? 0 : 1),
    });
    return { rows: 0 };
  }
}
