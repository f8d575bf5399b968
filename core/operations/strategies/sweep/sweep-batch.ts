import type { Context } from '@/core/context';
import { recordSkipped, runBatch } from '@/core/operations/batches/run-batch';
import { inStep, StaleStep, type Step } from '@/core/operations/batches/step';
import { freezeRows, lastPosition } from '@/core/operations/frozen-rows';
import { type BatchEnd, nextSkipAhead, type Progress } from '@/core/operations/runner/progress';
import { blameARow, type RowError } from '@/core/operations/runner/row-errors';
import { doneCount, updateOperation } from '@/core/operations/stored-operation';
import { confirmWithInboxes } from '@/core/protection/ask-inboxes';
import type { Sweep } from '@/db/schema/operations';
import type { BatchWork } from '@/outbox/batches';
import type { RowSelection } from '@/outbox/changes';
import type { KeyRange } from '@/outbox/sweeps';
import { readWindow } from './windows';

/** Moves the cursor past one row. It joins the frozen set: to be listed as skipped or, if locked, tried again at the end. */
function setAside(outer: Context, step: Step, sweep: Sweep, id: string, blame: RowError): Promise<void> {
  return inStep(outer, step, async (context, current) => {
    const after = await lastPosition(context, current);
    await freezeRows(context, current, after, [
      { id, version: null, aggregate: null, bytes: 0, originBatchId: null },
    ]);
    await updateOperation(context, current, { sweep: { ...sweep, cursor: id } });
    if (!blame.locked)
      await recordSkipped(context, current, [{ position: after + 1, skipReason: blame.skipReason }]);
  });
}

const restOf = ({ cursor, lastId }: Sweep): KeyRange => ({ after: cursor, through: lastId });

/** After a window with nothing to delete, reading alone moves the cursor on, further each time. Returns whether it did. */
async function skipAhead(
  outer: Context,
  step: Step,
  sweep: Sweep,
  selection: RowSelection,
  progress: Progress,
): Promise<boolean> {
  const keys = progress.skipAhead;
  if (keys === undefined) return false;
  progress.skipAhead = undefined;
  const startedAt = Date.now();
  const cursor = await step.source.outbox.sweeps.skipAhead(selection, restOf(sweep), keys);
  if (cursor === undefined) return false;
  progress.skipAhead = nextSkipAhead(keys, Date.now() - startedAt);
  await inStep(outer, step, (context, current) =>
    updateOperation(context, current, { sweep: { ...sweep, cursor } }),
  );
  return true;
}

/** Deletes what is past the cut-off in the next window of keys. */
export async function runSweepBatch(
  context: Context,
  step: Step,
  sweep: Sweep,
  selection: RowSelection,
  progress: Progress,
  most: number,
): Promise<BatchEnd> {
  if (await skipAhead(context, step, sweep, selection, progress)) return { rows: 0 };
  const { operation, source } = step;
  const { window, room, readAhead } = await readWindow(step, selection, restOf(sweep), most, progress);
  const { size, through } = window;
  const allowed = operation.selected - doneCount(operation);
  const work: BatchWork = {
    type: 'window',
    selection: await confirmWithInboxes(context, source, selection, window),
    keepsImages: operation.archive,
    window,
    most: allowed < size ? allowed : undefined,
  };
  try {
    const { rows, load } = await runBatch(context, step, work, ({ rows }) => {
      // Rows can be inserted into the window after its end was read.
      if (rows.length > allowed) throw new StaleStep();
      readAhead();
      return { positions: [], cursor: through, skipped: [] };
    });
    if (rows.length > 0) progress.failuresInARow = 0;
    else progress.skipAhead = size * 2;
    return { rows: rows.length, load, room };
  } catch (error) {
    const blame = await blameARow(step, error);
    if (size > 1) return { halve: size };
    await setAside(context, step, sweep, through, blame);
    if (!blame.locked) progress.failuresInARow += 1;
    return { rows: 0 };
  }
}
