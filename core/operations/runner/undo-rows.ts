import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { loadUndone, readOrigins } from '@/core/operations/batches/origins';
import type { Turn } from '@/core/operations/batches/run-batch';
import type { FrozenRow } from '@/core/operations/frozen-rows';
import type { BatchResult } from '@/outbox/postgres/changes/steps';
import { applyUndo, leftBehind, planUndo, republishes, undoFootprint } from '@/outbox/postgres/changes/undo';
import type { Transaction } from '@/outbox/postgres/connection';
import { requireFootprint } from './plan-batch';
import type { Progress } from './progress';

/** Reads the before-images of these rows, all from one batch, and returns the change that puts them back. */
export async function prepareUndo(
  context: Context,
  turn: Turn,
  progress: Progress,
  rows: FrozenRow[],
): Promise<(transaction: Transaction) => Promise<BatchResult>> {
  const { footprint } = await loadUndone(context, turn.operation);
  const batchId = rows[0]?.originBatchId ?? 0;
  if (progress.origins?.batchId !== batchId) {
    progress.origins = {
      batchId,
      byId: new Map((await readOrigins(context, batchId)).map((origin) => [leftBehind(origin).id, origin])),
    };
  }
  const { byId } = progress.origins;
  const expired = rows
    .filter(({ id }) => !byId.has(id))
    .map(({ id }) => ({ id, reason: 'Its before-image has expired' }));
  const wasWarned = turn.operation.preview?.warnings.some(({ code }) => code === 'publishes-again');

  return async (transaction) => {
    const undo = await planUndo(transaction, footprint);
    requireFootprint(turn, undoFootprint(undo));
    if (!wasWarned && (await republishes(transaction, turn.source.settings, undo))) {
      throw new ConsoleError(
        'not-supported',
        `${undo.home.name} has joined a publication since the dry run, so these rows would be published again.`,
      );
    }
    const result = await applyUndo(
      transaction,
      undo,
      rows.flatMap(({ id }) => byId.get(id) ?? []),
    );
    return { ...result, skipped: [...result.skipped, ...expired] };
  };
}
