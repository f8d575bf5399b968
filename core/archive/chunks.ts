import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { eq, type SQL } from 'drizzle-orm';
import { isLong, longestWhole } from '@/contract/long-text';
import type { Context } from '@/core/context';
import { archiveChunks, type ChunkIndex } from '@/db/schema/archive';
import { stageBytes } from '@/db/staged-bytes';
import type { BatchImage, BeforeImage } from '@/outbox/batches';
import { startPacker } from './chunk-format';
import { type ChunkOwner, putObject } from './objects';

/** It has either its parts, or the name of the object that holds them. */
export interface Chunk extends Omit<typeof archiveChunks.$inferSelect, 'batchId' | 'data' | 'erasedRows'> {
  parts: Buffer[] | null;
}

/** More than this goes to and from the store in several statements: the driver holds a value several times over. */
export const mostBytesAtOnce = 1024 * 1024;

export function sha256Of(parts: Buffer[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

function termsOfHashes(hashes: number[]): Buffer {
  const terms = Buffer.alloc(hashes.length * 4);
  hashes.forEach((hash, index) => terms.writeUInt32BE(hash, index * 4));
  return terms;
}

export function termsOf(texts: string[]): Buffer {
  return termsOfHashes(texts.map((text) => crc32(text)));
}

export function searchableTexts({ id, messageId, aggregate }: Omit<BeforeImage, 'row'>): string[] {
  return [id, messageId, aggregate].filter((text) => text !== null);
}

export interface ChunkDraft {
  /** The draft keeps nothing of the image but its compressed line and its terms. */
  add(image: BatchImage): void;
  /** With a bucket, the object is written here: before the batch is recorded, and so before anything is deleted. */
  write(context: Context, operation: ChunkOwner, index: ChunkIndex | null): Promise<Chunk>;
}

export function startChunk(): ChunkDraft {
  const packer = startPacker();
  const hashes: number[] = [];
  return {
    add(image) {
      packer.add(image);
      for (const text of searchableTexts(image)) hashes.push(crc32(text));
    },
    async write(context, operation, index) {
      const parts = await packer.finish();
      const bytes = parts.reduce((sum, { length }) => sum + length, 0);
      const chunk = { sha256: sha256Of(parts), bytes, terms: termsOfHashes(hashes), index };
      if (!context.config.archive) return { ...chunk, parts, objectName: null };
      return { ...chunk, parts: null, objectName: await putObject(context, operation, Buffer.concat(parts)) };
    },
  };
}

export function writeChunk(
  context: Context,
  operation: ChunkOwner,
  images: BatchImage[],
  index: ChunkIndex | null = null,
): Promise<Chunk> {
  const draft = startChunk();
  images.forEach(draft.add);
  return draft.write(context, operation, index);
}

/** `context` is a store transaction. */
export async function chunkValues(
  context: Context,
  { parts, ...chunk }: Chunk,
): Promise<Omit<Chunk, 'parts'> & { data: SQL | Buffer | null }> {
  const data =
    parts && (chunk.bytes > mostBytesAtOnce ? await stageBytes(context.store, parts) : Buffer.concat(parts));
  return { data, ...chunk };
}

/** `context` is a store transaction. */
export async function insertChunk(context: Context, batchId: number, chunk: Chunk): Promise<void> {
  await context.store.insert(archiveChunks).values({ batchId, ...(await chunkValues(context, chunk)) });
}

export async function findObjectName({ store }: Context, batchId: number): Promise<string | undefined> {
  const [chunk] = await store
    .select({ objectName: archiveChunks.objectName })
    .from(archiveChunks)
    .where(eq(archiveChunks.batchId, batchId));
  return chunk?.objectName ?? undefined;
}

/** About how much memory a row takes. A long text is read in pieces. */
export function bytesOf({ row }: BeforeImage): number {
  return Object.values(row).reduce(
    (bytes, text) => bytes + (isLong(text) ? longestWhole : (text?.length ?? 0)),
    0,
  );
}
