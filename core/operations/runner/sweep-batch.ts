import type { Context } from '@/core/context';
import { inTurn, recordSkipped, runBatch, StaleTurn, type Turn } from '@/core/operations/batches/run-batch';
import { freezeRows, lastPosition } from '@/core/operations/frozen-rows';
import { doneCount, updateOperation } from '@/core/operations/stored-operation';
import type { Sweep } from '@/db/schema/operations';
import { noneOf } from '@/outbox/postgres/dry-run/conditions';
import { inKeyRange, sweepWindow } from '@/outbox/postgres/purge/sweep';
import { allOf } from '@/outbox/postgres/sql';
import { planBatch } from './plan-batch';
import { type BatchEnd, nextStride, type Progress } from './progress';
import { blameARow, type RowError } from './row-errors';
import { readEmptyStretch, readNextWindow } from './sweep-window';

/** Moves the cursor past one row. It joins the frozen set: to be listed as skipped or, if locked, tried again at the end. */
function setAside(outer: Context, turn: Turn, sweep: Sweep, id: string, blame: RowError): Promise<void> {
  return inTurn(outer, turn, async (context, current) => {
    const after = await lastPosition(context, current);
    await freezeRows(context, current, after, [
      { id, version: null, aggregate: null, bytes: 0, originBatchId: null },
    ]);
    await updateOperation(context, current, { sweep: { ...sweep, cursor: id } });
    if (!blame.locked)
      await recordSkipped(context, current, [{ position: after + 1, skipReason: blame.skipReason }]);
  });
}

/** Where the last window had nothing to delete, reading alone moves the cursor on, in ever longer strides. */
async function passOver(outer: Context, turn: Turn, sweep: Sweep, progress: Progress): Promise<boolean> {
  const { stride } = progress;
  if (stride === undefined) return false;
  progress.stride = undefined;
  const startedAt = Date.now();
  const cursor = await readEmptyStretch(turn, sweep, stride);
  if (cursor === undefined) return false;
  progress.stride = nextStride(stride, Date.now() - startedAt);
  await inTurn(outer, turn, (context, current) =>
    updateOperation(context, current, { sweep: { ...sweep, cursor } }),
  );
  return true;
}

/** Deletes what is past the cut-off in the next window of keys. */
export async function runSweepBatch(
  context: Context,
  turn: Turn,
  sweep: Sweep,
  progress: Progress,
  most: number,
): Promise<BatchEnd> {
  if (await passOver(context, turn, sweep, progress)) return { rows: 0 };
  const { end, size, room, parksLongTexts } = await readNextWindow(turn, sweep, most);
  const allowed = turn.operation.selected - doneCount(turn.operation);
  try {
    const { record, committedAt, recordingMs } = await runBatch(context, turn, async (transaction) => {
      const { steps, exclusions } = await planBatch(context, transaction, turn, 'purge');
      const guard = allOf(
        inKeyRange(steps.scope.table, sweep.cursor, end),
        steps.scope.predicate,
        noneOf(exclusions),
      );
      const { changed, digests, beforeImages } = await sweepWindow(
        transaction,
        { ...steps, parksLongTexts },
        guard,
        allowed < size ? allowed : undefined,
      );
      // Rows can be inserted into the window after its end was read.
      if (changed.length > allowed) throw new StaleTurn();
      return { record: { rows: changed, positions: [], digests, cursor: end }, beforeImages, skipped: [] };
    });
    if (record.rows.length > 0) progress.failuresInARow = 0;
    else progress.stride = size * 2;
    // No relay wants these rows, so the source rests while they are recorded, though they stay locked.
    return { rows: record.rows.length, restsFrom: committedAt - recordingMs, room };
  } catch (error) {
    const blame = await blameARow(turn, error);
    if (size > 1) return { halve: size };
    await setAside(context, turn, sweep, end, blame);
    if (!blame.locked) progress.failuresInARow += 1;
    return { rows: 0 };
  }
}
