import { type ChunkProblem, chunkProblemPhrases } from '@/contract/archive';
import type { ChangeSummary } from '@/contract/change-summary';
import { ConsoleError } from '@/contract/errors';
import type { Selection } from '@/contract/operation';
import { readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { readRecord } from '@/core/operations/batches/batch-records';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import type { BeforeImage, ChangedRow } from '@/outbox/batches';
import type { Origin } from '@/outbox/undoing';
import { renameImage, renameSummary } from './column-names';

/** `image` has the names that its columns have now, and `before` those in the archive. */
export type ArchivedOrigin = Origin & { before: BeforeImage };

export interface BatchOrigins {
  /** None if the batch's chunk has expired, or is lost. */
  origins: ArchivedOrigin[];
  lost?: { problem: ChunkProblem; rows: ChangedRow[] };
}

export function lostReason(problem: ChunkProblem): string {
  return `Its chunk of the archive ${chunkProblemPhrases[problem]}`;
}

/** The operation that a restore or a recall undoes. Its change summary has the names that its columns have now. */
export async function loadUndone(
  context: Context,
  { selection }: StoredOperation,
): Promise<StoredOperation & { changeSummary: ChangeSummary }> {
  const undone = await loadOperation(context, selection.operation ?? '');
  if (!undone.changeSummary) throw new ConsoleError('not-supported', 'That operation changed no rows.');
  return { ...undone, changeSummary: renameSummary(selection, undone.changeSummary) };
}

/** What a batch recorded of each of its rows. */
export async function readOrigins(
  context: Context,
  selection: Selection,
  batchId: number,
): Promise<BatchOrigins> {
  const { images, problem } = await readChunk(context, batchId);
  const rows = (await readRecord(context, batchId))?.rows ?? [];
  if (problem) return { origins: [], lost: { problem, rows } };
  const byId = new Map(images.map((before) => [before.id, before]));
  const origins = rows.flatMap((row) => {
    const before = byId.get(row.id);
    return before ? [{ ...row, before, image: renameImage(selection, before.row) }] : [];
  });
  return { origins };
}
