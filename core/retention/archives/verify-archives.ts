import { and, eq } from 'drizzle-orm';
import type { LostRows } from '@/contract/archive';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { checkChunk, isSettled, keptImages } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { isSourceNamed, sourceNameOf, sources } from '@/db/schema/sources';
import { readLostRows } from './lost-rows';

export interface ChunkPlace {
  source: string;
  operation: string;
  batch: number;
  /** Its name in the bucket, if it is known to be in one. */
  object: string | null;
}

export interface ArchiveVerification {
  chunks: number;
  sound: number;
  lost: (ChunkPlace & LostRows)[];
  /** Their bucket could not be read, so they may well be sound. */
  unchecked: (ChunkPlace & { reason: string })[];
}

/** Checks every chunk of one source, or of all that the store knows, and so raises and clears their findings. */
export async function verifyArchives(
  context: Context,
  source: string | undefined,
  onProgress: (done: number, total: number) => void,
): Promise<ArchiveVerification> {
  if (source !== undefined && (await context.store.$count(sources, eq(sources.name, source))) === 0)
    throw new ConsoleError('not-found', `There is no source named ${source}.`);
  const places = await context.store
    .select({
      source: sourceNameOf(operations.sourceId),
      operation: operations.id,
      batch: batches.id,
      object: archiveChunks.objectName,
    })
    .from(batches)
    .innerJoin(operations, eq(operations.id, batches.operationId))
    .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(
      and(
        isSettled,
        keptImages,
        source === undefined ? undefined : isSourceNamed(operations.sourceId, [source]),
      ),
    )
    .orderBy(batches.id);

  const result: ArchiveVerification = { chunks: 0, sound: 0, lost: [], unchecked: [] };
  for (const [index, place] of places.entries()) {
    try {
      const { parts, problem } = await checkChunk(context, place.batch);
      if (parts) result.sound += 1;
      if (problem)
        result.lost.push({
          ...place,
          ...(await readLostRows(context, place.operation, place.batch, problem)),
        });
    } catch (error) {
      if (!isConsoleError(error)) throw error;
      result.unchecked.push({ ...place, reason: error.message });
    }
    onProgress(index + 1, places.length);
  }
  // Not `places.length`: a chunk can expire during the check.
  return { ...result, chunks: result.sound + result.lost.length + result.unchecked.length };
}
