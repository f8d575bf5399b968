import { retentionEndpoints } from '@/contract/api/retention';
import type { LostRows } from '@/contract/archive';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { jsonLines } from '@/contract/long-text';
import { defineAction } from '@/core/action';
import { maskImage } from '@/core/archive/mask-image';
import { hasBeforeImages, readChunk } from '@/core/archive/read-chunk';
import { type Context, inTransaction } from '@/core/context';
import { inChunks, startExport } from '@/core/export-slots';
import { listSettledBatches } from '@/core/operations/batches/batch-records';
import {
  auditOperation,
  loadOperation,
  sourceOf,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import type { BeforeImage } from '@/outbox/batches';
import { readLostRows } from './lost-rows';

/** One line, which names its rows, stands in for a chunk that is damaged or missing. */
async function* archiveLines(
  context: Context,
  settings: SourceSettings,
  operation: StoredOperation,
): AsyncGenerator<BeforeImage | { lost: LostRows }> {
  for (const { id } of await listSettledBatches(context, operation)) {
    const { images, problem } = await readChunk(context, id);
    if (problem) yield { lost: await readLostRows(context, operation.id, id, problem) };
    for (const image of images) yield maskImage(settings, image);
  }
}

export const downloadArchive = defineAction(retentionEndpoints.downloadArchive, async (outer, { id }) => {
  const operation = await loadOperation(outer, id);
  const { settings } = sourceOf(outer, operation);
  if (!(await hasBeforeImages(outer, operation.id)))
    throw new ConsoleError('not-found', 'This operation kept no before-images, or they have expired.');
  await inTransaction(outer, (context) =>
    auditOperation(context, operation, { action: 'archive.downloaded' }),
  );
  return {
    filename: `archive-${operation.id}.ndjson`,
    contentType: 'application/x-ndjson',
    chunks: await startExport(inChunks(jsonLines(archiveLines(outer, settings, operation)))),
  };
});
