import { retentionEndpoints } from '@/contract/api/retention';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { jsonLines } from '@/contract/long-text';
import { defineAction } from '@/core/action';
import { hasBeforeImages, readChunk } from '@/core/archive/chunks';
import { maskImage } from '@/core/archive/mask-image';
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

async function* maskedImages(
  context: Context,
  settings: SourceSettings,
  operation: StoredOperation,
): AsyncGenerator<BeforeImage> {
  for (const { id } of await listSettledBatches(context, operation))
    for (const image of await readChunk(context, id)) yield maskImage(settings, image);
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
    chunks: await startExport(inChunks(jsonLines(maskedImages(outer, settings, operation)))),
  };
});
