// An erasure takes rows out of a chunk. The new chunk is written whole, and one transaction puts it in the old one's place.
import { and, eq, notExists, or, sql } from 'drizzle-orm';
import type { ChunkProblem } from '@/contract/archive';
import type { Context } from '@/core/context';
import { archiveChunks, bucketObjects } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import type { SourceId } from '@/db/schema/sources';
import type { BeforeImage } from '@/outbox/batches';
import { type Chunk, chunkValues, writeChunk } from './chunks';
import { deleteObject } from './objects';
import { readChunk } from './read-chunk';

interface Writer {
  id: string;
  source: string;
  sourceId: SourceId;
}

export interface OpenedChunk {
  batchId: number;
  images: BeforeImage[];
  problem: ChunkProblem | null;
  /** Absent if it has expired. */
  stored?: { operationId: string; sha256: string; objectName: string | null };
}

/** The checksum is read first, so that `replaceChunk` refuses rows that were read from a later version. */
export async function openChunk(context: Context, batchId: number): Promise<OpenedChunk> {
  const { sha256, objectName } = archiveChunks;
  const [stored] = await context.store
    .select({ operationId: batches.operationId, sha256, objectName })
    .from(archiveChunks)
    .innerJoin(batches, eq(batches.id, archiveChunks.batchId))
    .where(eq(archiveChunks.batchId, batchId));
  return { batchId, stored, ...(await readChunk(context, batchId)) };
}

/** Until `replaceChunk`, its object is one of the writer's unused ones. It has no index, and gets one when next read. */
export function writeReplacement(
  context: Context,
  writer: Writer,
  { stored }: OpenedChunk,
  kept: BeforeImage[],
): Promise<Chunk> {
  return writeChunk(
    context,
    { id: stored?.operationId ?? writer.id, source: writer.source, writer: writer.id },
    kept,
  );
}

/**
 * `context` is a store transaction, which must be rolled back if this returns false: the chunk has changed since it was
 * opened. The old object becomes one of the writer's unused ones, so that no crash can leave it forgotten.
 */
export async function replaceChunk(
  context: Context,
  writer: Writer,
  { batchId, stored }: OpenedChunk,
  chunk: Chunk,
  erasedRows: number,
): Promise<boolean> {
  if (!stored) return false;
  async function handOver(name: string | null, operationId: string): Promise<boolean> {
    if (name === null) return true;
    const moved = await context.store
      .update(bucketObjects)
      .set({ operationId })
      .where(eq(bucketObjects.name, name))
      .returning();
    return moved.length > 0;
  }
  const replaced = await context.store
    .update(archiveChunks)
    .set({
      ...(await chunkValues(context, chunk)),
      erasedRows: sql`${archiveChunks.erasedRows} + ${erasedRows}`,
    })
    .where(and(eq(archiveChunks.batchId, batchId), eq(archiveChunks.sha256, stored.sha256)))
    .returning({ batchId: archiveChunks.batchId });
  return (
    replaced.length > 0 &&
    (await handOver(chunk.objectName, stored.operationId)) &&
    (await handOver(stored.objectName, writer.id))
  );
}

/**
 * Deletes the writer's objects that no chunk uses, and those that failed batches of the source left. It spares other
 * operations that have a runner, since theirs may be about to be used.
 */
export async function deleteUnusedObjects(context: Context, writer: Writer): Promise<void> {
  const { store } = context;
  const unused = await store
    .select({ name: bucketObjects.name })
    .from(bucketObjects)
    .innerJoin(operations, eq(operations.id, bucketObjects.operationId))
    .where(
      and(
        eq(operations.sourceId, writer.sourceId),
        or(eq(operations.id, writer.id), eq(operations.needsRunner, false)),
        notExists(
          store
            .select({ id: archiveChunks.batchId })
            .from(archiveChunks)
            .where(eq(archiveChunks.objectName, bucketObjects.name)),
        ),
      ),
    );
  for (const { name } of unused) await deleteObject(context, name);
}
