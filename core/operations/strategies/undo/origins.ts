import type { ChangeSummary } from '@/contract/change-summary';
import { ConsoleError } from '@/contract/errors';
import { readChunk } from '@/core/archive/chunks';
import type { Context } from '@/core/context';
import { readRecord } from '@/core/operations/batches/batch-records';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import type { BeforeImage } from '@/outbox/batches';
import type { Origin } from '@/outbox/undoing';

/** The operation that a restore or a recall undoes. */
export async function loadUndone(
  context: Context,
  { selection }: StoredOperation,
): Promise<StoredOperation & { changeSummary: ChangeSummary }> {
  const undone = await loadOperation(context, selection.operation ?? '');
  if (!undone.changeSummary) throw new ConsoleError('not-supported', 'That operation changed no rows.');
  return { ...undone, changeSummary: undone.changeSummary };
}

/** What a batch recorded of each of its rows. None once its before-images have expired. */
export async function readOrigins(
  context: Context,
  batchId: number,
): Promise<(Origin & { before: BeforeImage })[]> {
  const images = new Map((await readChunk(context, batchId)).map((before) => [before.id, before]));
  const record = await readRecord(context, batchId);
  return (record?.rows ?? []).flatMap((row) => {
    const before = images.get(row.id);
    return before ? [{ ...row, before, image: before.row }] : [];
  });
}
