import { and, eq, inArray, isNotNull, ne, notInArray, or, sql } from 'drizzle-orm';
import type { ChunkProblem } from '@/contract/archive';
import { undoKinds } from '@/contract/kinds';
import type { Context } from '@/core/context';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import type { BeforeImage } from '@/outbox/batches';
import { MissingObject, requestObject } from './bucket';
import { unpackImages } from './chunk-format';
import { mostBytesAtOnce, sha256Of } from './chunks';

/** For batches, joined to their operations and left-joined to their chunks: those that have a chunk, or should. */
export const keptImages = sql<boolean>`${or(
  isNotNull(archiveChunks.batchId),
  // Nothing undoes an undo, and a restore of deleted rows has no before-images.
  and(eq(operations.archive, true), notInArray(operations.kind, undoKinds)),
)}`;

/** Batches that changed rows, or may have. */
export const isSettled = inArray(batches.status, ['applied', 'unknown']);

type StoredChunk = Pick<typeof archiveChunks.$inferSelect, 'sha256' | 'bytes' | 'objectName'>;

async function readStoredParts(
  { store }: Context,
  batchId: number,
  bytes: number,
): Promise<Buffer[] | undefined> {
  const parts = [];
  for (let from = 1; from <= bytes; from += mostBytesAtOnce) {
    const [found] = await store
      .select({
        part: sql<Buffer | null>`substring(${archiveChunks.data} from ${from}::int for ${mostBytesAtOnce}::int)`,
      })
      .from(archiveChunks)
      .where(eq(archiveChunks.batchId, batchId));
    if (!found?.part) return undefined;
    parts.push(found.part);
  }
  return parts;
}

/** Undefined if they are gone. */
async function readParts(
  context: Context,
  batchId: number,
  { objectName, bytes }: StoredChunk,
): Promise<Buffer[] | undefined> {
  if (!objectName) return readStoredParts(context, batchId, bytes);
  try {
    return [await requestObject(context, 'GET', objectName)];
  } catch (error) {
    if (error instanceof MissingObject) return undefined;
    throw error;
  }
}

async function isReplaced({ store }: Context, batchId: number, { sha256 }: StoredChunk): Promise<boolean> {
  const hasOtherData = and(eq(archiveChunks.batchId, batchId), ne(archiveChunks.sha256, sha256));
  return (await store.$count(archiveChunks, hasOtherData)) > 0;
}

/** False if the batch has expired meanwhile. */
async function recordProblem(
  { store }: Context,
  batchId: number,
  chunkProblem: ChunkProblem | null,
): Promise<boolean> {
  const [batch] = await store
    .update(batches)
    .set({ chunkProblem })
    .where(eq(batches.id, batchId))
    .returning({ operationId: batches.operationId });
  // A hold keeps a chunk that cannot be read. Now that it can, expiry must look at it again.
  if (batch && !chunkProblem)
    await store.update(operations).set({ expiredBesides: null }).where(eq(operations.id, batch.operationId));
  return batch !== undefined;
}

/**
 * Compares a batch's chunk with its checksum, and records the result, which raises or clears the finding. There are no
 * parts if it has a problem, was never kept or has expired. It fails if the bucket cannot be read.
 */
export async function checkChunk(
  context: Context,
  batchId: number,
): Promise<{ parts?: Buffer[]; problem: ChunkProblem | null }> {
  const { sha256, bytes, objectName } = archiveChunks;
  const [batch] = await context.store
    .select({ recorded: batches.chunkProblem, chunk: { sha256, bytes, objectName } })
    .from(batches)
    .innerJoin(operations, eq(operations.id, batches.operationId))
    .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(and(eq(batches.id, batchId), keptImages));
  if (!batch) return { problem: null };
  const parts = batch.chunk && (await readParts(context, batchId, batch.chunk));
  const problem = !parts ? 'missing' : sha256Of(parts) === batch.chunk?.sha256 ? null : 'damaged';
  // An erasure may have replaced the chunk while it was being read.
  if (problem && batch.chunk && (await isReplaced(context, batchId, batch.chunk)))
    return checkChunk(context, batchId);
  if (problem !== batch.recorded && !(await recordProblem(context, batchId, problem)))
    return { problem: null };
  return parts && !problem ? { parts, problem } : { problem };
}

/** A batch's before-images. There are none where `checkChunk` has no parts. */
export async function readChunk(
  context: Context,
  batchId: number,
): Promise<{ images: BeforeImage[]; problem: ChunkProblem | null }> {
  const { parts, problem } = await checkChunk(context, batchId);
  return { images: parts ? await unpackImages(parts) : [], problem };
}

/** Whether an operation's archive has not expired. Its chunks may be damaged or missing. */
export async function hasBeforeImages({ store }: Context, operationId: string): Promise<boolean> {
  const found = await store
    .select({ id: batches.id })
    .from(batches)
    .innerJoin(operations, eq(operations.id, batches.operationId))
    .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(and(or(eq(operations.id, operationId), eq(operations.parentId, operationId)), keptImages))
    .limit(1);
  return found.length > 0;
}
