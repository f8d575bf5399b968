import { and, desc, eq, inArray, isNull, or, sql } from 'drizzle-orm';
import { type ArchivedMessage, retentionEndpoints } from '@/contract/api/retention';
import { lostIdsShown, type LostRows } from '@/contract/archive';
import { kindsThat } from '@/contract/kinds';
import { limits } from '@/contract/limits';
import { defineAction } from '@/core/action';
import { searchableTexts, termsOf } from '@/core/archive/chunks';
import { cutImage, maskImage } from '@/core/archive/mask-image';
import { isSettled, keptImages, readChunk } from '@/core/archive/read-chunk';
import { requireSource } from '@/core/context';
import { archiveChunks, batches, operations } from '@/db/schema/operations';
import { readLostRows } from './lost-rows';

export const findArchived = defineAction(
  retentionEndpoints.findArchived,
  async (context, { name, find, limit }) => {
    const { id: sourceId, settings } = requireSource(context, name);
    const likely = await context.store
      .select({ batchId: batches.id, operation: operations.id, archivedAt: batches.createdAt })
      .from(operations)
      .innerJoin(batches, and(eq(batches.operationId, operations.id), isSettled))
      .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
      .where(
        and(
          eq(operations.sourceId, sourceId),
          inArray(operations.kind, kindsThat('archives')),
          keptImages,
          // A missing chunk may have held anything.
          or(
            isNull(archiveChunks.batchId),
            sql`position(${termsOf([find])}::bytea in ${archiveChunks.terms}) > 0`,
          ),
        ),
      )
      .orderBy(desc(batches.id));

    const items: ArchivedMessage[] = [];
    const lost: LostRows[] = [];
    for (const { batchId, operation, archivedAt } of likely) {
      const { images, problem } = await readChunk(context, batchId);
      if (problem) {
        const { ids, ...chunk } = await readLostRows(context, operation, batchId, problem);
        const shown = new Set(ids.includes(find) ? [find, ...ids] : ids);
        lost.push({ ...chunk, ids: [...shown].slice(0, lostIdsShown) });
      }
      for (const image of images.reverse()) {
        if (!searchableTexts(image).includes(find)) continue;
        const masked = maskImage(settings, { ...image, row: await cutImage(image.row, limits.valueShown) });
        // A match on a masked value would let a search guess it.
        if (!searchableTexts(masked).includes(find)) continue;
        if (items.length === limit) return { items, more: true, lost };
        const { messageId, ...shown } = masked;
        items.push({ ...shown, operation, archivedAt: archivedAt.toISOString() });
      }
    }
    return { items, more: false, lost };
  },
);
