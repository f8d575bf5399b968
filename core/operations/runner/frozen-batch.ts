import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { recordSkipped, runBatch } from '@/core/operations/batches/run-batch';
import { inStep, type Step } from '@/core/operations/batches/step';
import { type RowToChange, readFrozenRows } from '@/core/operations/frozen-rows';
import type { BatchResult, BatchWork } from '@/outbox/batches';
import { type BatchDone, type BatchEnd, leastRows, mostBatchBytes, type Progress } from './progress';
import { blameARow } from './row-errors';

/** Says what a batch does to these frozen rows, and which of them it cannot take. */
export type PrepareBatch = (
  rows: RowToChange[],
) => Promise<{ work: BatchWork; skipped?: BatchResult['skipped'] }>;

/** How many of these rows, from the first, one batch can take. */
export type FittingRows = (rows: RowToChange[]) => number;

const ofOneChunk: FittingRows = (rows) => {
  const end = rows.findIndex(({ originBatchId }) => originBatchId !== rows[0]?.originBatchId);
  return end === -1 ? rows.length : end;
};

const lockPatienceMs = 10 * minute;
const scanSize = 10_000;

/** The first of these rows that are of one table, and not too heavy together. One row is never too heavy. */
function asManyAsFit(rows: RowToChange[]): RowToChange[] {
  // An archived row is weighed by its texts, which are longer than it was stored. A whole chunk should fit.
  const mostBytes = rows[0]?.originBatchId ? 2 * mostBatchBytes : mostBatchBytes;
  let bytes = 0;
  const tooMany = rows.findIndex(
    (row) => (bytes += row.bytes) > mostBytes || row.tableIndex !== rows[0]?.tableIndex,
  );
  return tooMany === -1 ? rows : rows.slice(0, Math.max(tooMany, 1));
}

/** The next rows of this pass, or none at its end. Rows behind a locked one of their aggregate wait for the next pass. */
async function nextRows(
  context: Context,
  { operation }: Step,
  progress: Progress,
  most: number,
): Promise<RowToChange[]> {
  const isReady = ({ status, aggregate }: RowToChange): boolean =>
    status === 'waiting' && (aggregate === null || !progress.lockedAggregates?.has(aggregate));
  for (let size = most; ;) {
    const range = await readFrozenRows(context, operation, progress.position, size);
    const first = range.findIndex(isReady);
    if (first === 0 || range.length === 0) return asManyAsFit(range.filter(isReady).slice(0, most));
    // Read again from the first ready row, or the rows that are done would take up room in the batch.
    progress.position += first === -1 ? range.length : first;
    size = first === -1 ? scanSize : most;
  }
}

function skip(context: Context, step: Step, rows: RowToChange[], skipReason: string): Promise<void> {
  return inStep(context, step, (transaction, current) =>
    recordSkipped(
      transaction,
      current,
      rows.map(({ position }) => ({ position, skipReason })),
    ),
  );
}

function holdBack(progress: Progress, rows: RowToChange[]): void {
  for (const { aggregate } of rows) (progress.lockedAggregates ??= new Set()).add(aggregate);
}

async function leaveLocked(
  context: Context,
  step: Step,
  progress: Progress,
  rows: RowToChange[],
): Promise<void> {
  const now = context.now().getTime();
  if (now - (progress.lockedSince ??= now) > lockPatienceMs)
    return skip(context, step, rows, 'Locked by another transaction for 10 minutes');
  holdBack(progress, rows);
}

/** An erasure has several tables, and each of its batches takes rows from one. */
function inTableOf(step: Step, [row]: RowToChange[]): Step {
  const { operation } = step;
  const table = operation.changeSummary.tables?.[row?.tableIndex ?? 0];
  if (!table) return step;
  return { ...step, operation: { ...operation, changeSummary: { ...operation.changeSummary, table } } };
}

async function changeRows(
  context: Context,
  step: Step,
  progress: Progress,
  rows: RowToChange[],
  prepare: PrepareBatch,
): Promise<BatchDone> {
  const { work, skipped = [] } = await prepare(rows);
  const positions = new Map(rows.map(({ id, position }) => [id, position]));
  const positionOf = ({ id }: { id: string }): number => positions.get(id) ?? 0;
  const done = await runBatch(context, inTableOf(step, rows), work, (result) => ({
    positions: result.rows.map(positionOf),
    skipped: [...result.skipped, ...skipped].map((row) => ({
      position: positionOf(row),
      skipReason: row.reason,
    })),
  }));
  if (done.rows.length > 0) Object.assign(progress, { failuresInARow: 0, lockedSince: undefined });
  const locked = new Set(done.locked);
  const stillLocked = rows.filter(({ id }) => locked.has(id));
  // A step may record only once, so locked rows are given up only by a batch that did nothing else.
  if (stillLocked.length === rows.length) await leaveLocked(context, step, progress, stillLocked);
  else holdBack(progress, stillLocked);
  return { rows: done.rows.length, load: done.load };
}

/** Runs the next batch of the frozen set. The set is gone through in passes, until none leaves a locked row behind. */
export async function runFrozenBatch(
  context: Context,
  step: Step,
  progress: Progress,
  most: number,
  prepare: PrepareBatch,
  fitting = ofOneChunk,
): Promise<BatchEnd> {
  const next = await nextRows(context, step, progress, most);
  const rows = next.slice(0, fitting(next));
  const last = rows.at(-1);
  if (!last) {
    if (!progress.lockedAggregates) return 'finished';
    Object.assign(progress, { position: 0, lockedAggregates: undefined, notBefore: Date.now() + second / 2 });
    return { rows: 0 };
  }
  try {
    const end = await changeRows(context, step, progress, rows, prepare);
    progress.position = last.position;
    // Where their bytes limit the rows, a larger size would only read more of them in vain.
    return next.length < most ? { ...end, room: Math.max(Math.ceil(1.1 * next.length), leastRows) } : end;
  } catch (error) {
    const blame = await blameARow(step, error);
    // Halving finds the row, and lets the others through.
    if (rows.length > 1) return { halve: rows.length };
    if (blame.locked) await leaveLocked(context, step, progress, rows);
    else await skip(context, step, rows, blame.skipReason);
    Object.assign(progress, {
      position: last.position,
      failuresInARow: progress.failuresInARow + (blame.locked ? 0 : 1),
    });
    return { rows: 0 };
  }
}
