import { createHash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { eq } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { archiveChunks, batches } from '@/db/schema/operations';
import type { BeforeImage } from '@/outbox/changes/steps';
import { requestObject } from './bucket';
import { compress, decompress } from './compression';
import { putObject } from './objects';

export type Chunk = Omit<typeof archiveChunks.$inferSelect, 'batchId'>;

const linesPerMember = 500;

const sha256Of = (data: Buffer): string => createHash('sha256').update(data).digest('hex');

export function termsOf(texts: string[]): Buffer {
  const terms = Buffer.alloc(texts.length * 4);
  texts.forEach((text, index) => terms.writeUInt32BE(crc32(text), index * 4));
  return terms;
}

export function searchableTexts({ id, messageId, aggregate }: BeforeImage): string[] {
  return [id, messageId, aggregate].filter((text) => text !== null);
}

/** As several gzip members, so that one is compressed while the next is turned into text. */
async function compressLines(images: BeforeImage[]): Promise<Buffer<ArrayBuffer>> {
  const members = [];
  for (let start = 0; start < images.length; start += linesPerMember) {
    const lines = images.slice(start, start + linesPerMember).map((image) => JSON.stringify(image));
    members.push(compress(`${lines.join('\n')}\n`));
  }
  return Buffer.concat(await Promise.all(members));
}

/** With a bucket, the object is written here: before the batch is recorded, and so before anything is deleted. */
export async function writeChunk(
  context: Context,
  operation: StoredOperation,
  images: BeforeImage[],
): Promise<Chunk> {
  const compressing = compressLines(images);
  const terms = termsOf(images.flatMap(searchableTexts));
  const data = await compressing;
  const chunk = { sha256: sha256Of(data), bytes: data.length, terms };
  if (!context.config.archive) return { ...chunk, data, objectName: null };
  return { ...chunk, data: null, objectName: await putObject(context, operation, data) };
}

/** A batch's before-images; none if it kept none, or they have expired. */
export async function readChunk(context: Context, batchId: number): Promise<BeforeImage[]> {
  const { data, objectName, sha256 } = archiveChunks;
  const [chunk] = await context.store
    .select({ data, objectName, sha256 })
    .from(archiveChunks)
    .where(eq(archiveChunks.batchId, batchId));
  if (!chunk) return [];
  const compressed = chunk.data ?? (await requestObject(context, 'GET', chunk.objectName ?? ''));
  if (sha256Of(compressed) !== chunk.sha256) {
    throw new ConsoleError(
      'conflict',
      `The archive is damaged: chunk ${chunk.objectName ?? batchId} does not match its checksum.`,
    );
  }
  const lines = (await decompress(compressed)).split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line) as BeforeImage);
}

export async function findObjectName({ store }: Context, batchId: number): Promise<string | undefined> {
  const [chunk] = await store
    .select({ objectName: archiveChunks.objectName })
    .from(archiveChunks)
    .where(eq(archiveChunks.batchId, batchId));
  return chunk?.objectName ?? undefined;
}

export async function hasBeforeImages({ store }: Context, operationId: string): Promise<boolean> {
  const found = await store
    .select({ id: batches.id })
    .from(batches)
    .innerJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(eq(batches.operationId, operationId))
    .limit(1);
  return found.length > 0;
}
