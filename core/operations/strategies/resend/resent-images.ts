import { inArray } from 'drizzle-orm';
import { readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { type RowToChange, readFrozenRows } from '@/core/operations/frozen-rows';
import type { Progress } from '@/core/operations/runner/progress';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { lostReason } from '@/core/operations/strategies/undo/origins';
import { archiveChunks } from '@/db/schema/archive';

type Images = NonNullable<Progress['resentImages']>;

const rowsAhead = 10_000;
const bytesAhead = 8 * 1024 * 1024;

const chunksOf = (rows: RowToChange[]): number[] => [
  ...new Set(rows.flatMap((row) => row.originBatchId ?? [])),
];

async function readChecksums({ store }: Context, rows: RowToChange[]): Promise<Images['checksums']> {
  const { batchId, sha256 } = archiveChunks;
  const chunks = await store
    .select({ batchId, sha256 })
    .from(archiveChunks)
    .where(inArray(batchId, chunksOf(rows)));
  return new Map(chunks.map((chunk) => [chunk.batchId, chunk.sha256]));
}

/** The archived ones of these rows, each with its image or the reason why it has none. Each chunk is read once. */
export async function readImages(context: Context, rows: RowToChange[]): Promise<Images> {
  const checksums = await readChecksums(context, rows);
  const byId: Images['byId'] = new Map();
  for (const batchId of chunksOf(rows)) {
    const { images, problem } = await readChunk(context, batchId);
    const inChunk = new Map(images.map((image) => [image.id, image]));
    for (const { id } of rows.filter(({ originBatchId }) => originBatchId === batchId)) {
      const image = inChunk.get(id);
      const reason = problem ? lostReason(problem) : 'No longer in the archive';
      byId.set(id, image ?? reason);
    }
  }
  return { checksums, byId };
}

/**
 * The images of a batch. Rows that follow each other in time can lie in as many chunks, so those of later batches are
 * read along and remembered, for as long as their chunks stay the same.
 */
export async function imagesFor(
  context: Context,
  operation: StoredOperation,
  progress: Progress,
  rows: RowToChange[],
): Promise<Images['byId']> {
  const archived = rows.filter(({ originBatchId }) => originBatchId !== null);
  if (archived.length === 0) return new Map();
  const [known, checksums] = [progress.resentImages, await readChecksums(context, archived)];
  const isKnown = ({ id, originBatchId }: RowToChange): boolean =>
    !!known?.byId.has(id) && known.checksums.get(originBatchId ?? 0) === checksums.get(originBatchId ?? 0);
  if (known && archived.every(isKnown)) return known.byId;

  progress.resentImages = undefined;
  let bytes = 0;
  const ahead = (await readFrozenRows(context, operation, rows.at(-1)?.position ?? 0, rowsAhead)).filter(
    (row) => row.originBatchId !== null && row.status === 'waiting' && (bytes += row.bytes) <= bytesAhead,
  );
  progress.resentImages = await readImages(context, [...archived, ...ahead]);
  return progress.resentImages.byId;
}
