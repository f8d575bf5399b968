import { retentionEndpoints } from '@/contract/api/retention';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { type Context, inTransaction, requireSource } from '@/core/context';
import { startExport } from '@/core/export-slots';
import { listSettledBatches } from '@/core/operations/batches/batch-records';
import { auditOperation, loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { hasBeforeImages, readChunk } from './chunks';
import { maskImage } from './mask-image';

async function* lines(
  context: Context,
  settings: SourceSettings,
  operation: StoredOperation,
): AsyncGenerator<string> {
  for (const { id } of await listSettledBatches(context, operation)) {
    yield (await readChunk(context, id))
      .map((image) => `${JSON.stringify(maskImage(settings, image))}\n`)
      .join('');
  }
}

export const downloadArchive = defineAction(retentionEndpoints.downloadArchive, async (outer, { id }) => {
  const operation = await loadOperation(outer, id);
  const { settings } = requireSource(outer, operation.source);
  if (!(await hasBeforeImages(outer, operation.id)))
    throw new ConsoleError('not-found', 'This operation kept no before-images, or they have expired.');
  await inTransaction(outer, (context) =>
    auditOperation(context, operation, { action: 'archive.downloaded' }),
  );
  return {
    filename: `archive-${operation.id}.ndjson`,
    contentType: 'application/x-ndjson',
    chunks: await startExport(lines(outer, settings, operation)),
  };
});
