import { and, eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { archiveChunks } from '@/db/schema/archive';
import type { BeforeImage } from '@/outbox/batches';
import { indexOf } from './chunk-index';
import type { ListedChunk } from './list-chunks';

/** Indexes a chunk that has just been read: one of an earlier release, or one that was indexed under another mapping. */
export async function fillIndex(
  { store }: Context,
  { outbox, settings }: Source,
  { batchId, sha256, table, state }: ListedChunk,
  images: BeforeImage[],
): Promise<void> {
  const labels = await outbox.archived.labels({ table, state, images });
  if (!labels || sha256 === null) return;
  const hasTerms = labels.every(
    ({ messageId, aggregate }, row) =>
      messageId === images[row]?.messageId && aggregate === images[row].aggregate,
  );
  await store
    .update(archiveChunks)
    .set({ index: indexOf(settings, labels, hasTerms) })
    .where(and(eq(archiveChunks.batchId, batchId), eq(archiveChunks.sha256, sha256)));
}
