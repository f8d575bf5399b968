import type { Context } from '@/core/context';
import { inTurn, recordSkipped, runBatch, StaleTurn, type Turn } from '@/core/operations/batches/run-batch';
import { freezeRows, lastPosition } from '@/core/operations/frozen-rows';
import { doneCount, updateOperation } from '@/core/operations/stored-operation';
import type { Sweep } from '@/db/schema/operations';
import { noneOf } from '@/outbox/dry-run/conditions';
import { requireScope } from '@/outbox/mapping';
import { inKeyRange, isPastCutoffs, readByteLimit, readWindowEnd, sweepWindow } from '@/outbox/purge/sweep';
import { allOf } from '@/outbox/sql';
import { planBatch } from './plan-batch';
import { type BatchEnd, mostBatchBytes, type Progress } from './progress';
import { blameARow, type RowError } from './row-errors';

function readNextEnd({ source, operation }: Turn, sweep: Sweep, size: number): Promise<string> {
  return source.read(async (transaction, mapping) => {
    const scope = requireScope(mapping, 'sent');
    const end = await readWindowEnd(transaction, scope.table, sweep.cursor, sweep.lastId, size);
    if (!operation.archive) return end;
    const candidates = allOf(
      inKeyRange(scope.table, sweep.cursor, end),
      scope.predicate,
      isPastCutoffs(scope, sweep),
    );
    return (await readByteLimit(transaction, scope.table, candidates, mostBatchBytes)) ?? end;
  });
}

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

/** Deletes what is past the cut-off among the next `size` keys. */
export async function runSweepBatch(
  context: Context,
  turn: Turn,
  sweep: Sweep,
  progress: Progress,
  size: number,
): Promise<BatchEnd> {
  const end = await readNextEnd(turn, sweep, size);
  const allowed = turn.operation.selected - doneCount(turn.operation);
  try {
    const { record } = await runBatch(context, turn, async (transaction) => {
      const { steps, exclusions } = await planBatch(context, transaction, turn, 'purge');
      const guard = allOf(
        inKeyRange(steps.scope.table, sweep.cursor, end),
        steps.scope.predicate,
        noneOf(exclusions),
      );
      const { changed, beforeImages } = await sweepWindow(
        transaction,
        steps,
        guard,
        allowed < size ? allowed : undefined,
      );
      // Rows can be inserted into the window after its end was read.
      if (changed.length > allowed) throw new StaleTurn();
      return { record: { rows: changed, positions: [], cursor: end }, beforeImages, skipped: [] };
    });
    if (record.rows.length > 0) progress.failuresInARow = 0;
    return { rows: record.rows.length };
  } catch (error) {
    const blame = await blameARow(turn, error);
    if (size > 1) return { halve: size };
    await setAside(context, turn, sweep, end, blame);
    if (!blame.locked) progress.failuresInARow += 1;
    return { rows: 0 };
  }
}
