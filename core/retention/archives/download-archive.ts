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
  targetOf,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import type { BeforeImage } from '@/outbox/batches';
import { readLostRows } from './lost-rows';
import { memberOf, readParts } from '@/core/operations/group/parts';

/** One line, which names its rows, stands in for a chunk that is damaged or missing. */
async function* archiveLines(
  context: Context,
  settings: SourceSettings,
  operation: StoredOperation,
): AsyncGenerator<BeforeImage | { lost: LostRows }> {
  for (const part of operation.hasParts ? await readParts(context, operation) : [operation]) {
    const ofMember = operation.hasParts ? { member: memberOf(operation, part) } : {};
    for (const { id } of await listSettledBatches(context, part)) {
      const { images, problem } = await readChunk(context, id);
      if (problem) yield { ...ofMember, lost: await readLostRows(context, part.id, id, problem) };
      for (const image of images) yield { ...ofMember, ...maskImage(settings, image) };
    }
  }
}

export const downloadArchive = defineAction(retentionEndpoints.downloadArchive, async (outer, { id }) => {
  const operation = await loadOperation(outer, id);
  const { settings } = targetOf(outer, operation);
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
