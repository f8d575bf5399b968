import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import { type ArchivedMessage, retentionEndpoints } from '@/contract/api/retention';
import { kindsThat } from '@/contract/kinds';
import { limits } from '@/contract/limits';
import { defineAction } from '@/core/action';
import { readChunk, searchableTexts, termsOf } from '@/core/archive/chunks';
import { cutImage, maskImage } from '@/core/archive/mask-image';
import { requireSource } from '@/core/context';
import { archiveChunks, batches, operations } from '@/db/schema/operations';

export const findArchived = defineAction(
  retentionEndpoints.findArchived,
  async (context, { name, find, limit }) => {
    const { id: sourceId, settings } = requireSource(context, name);
    const likely = await context.store
      .select({ batchId: batches.id, operation: operations.id, archivedAt: batches.createdAt })
      .from(operations)
      .innerJoin(
        batches,
        and(eq(batches.operationId, operations.id), inArray(batches.status, ['applied', 'unknown'])),
      )
      .innerJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
      .where(
        and(
          eq(operations.sourceId, sourceId),
          inArray(operations.kind, kindsThat('archives')),
          sql`position(${termsOf([find])}::bytea in ${archiveChunks.terms}) > 0`,
        ),
      )
      .orderBy(desc(batches.id));

    const items: ArchivedMessage[] = [];
    for (const { batchId, operation, archivedAt } of likely) {
      for (const image of (await readChunk(context, batchId)).reverse()) {
        if (!searchableTexts(image).includes(find)) continue;
        const masked = maskImage(settings, { ...image, row: await cutImage(image.row, limits.valueShown) });
        // A match on a masked value would let a search guess it.
        if (!searchableTexts(masked).includes(find)) continue;
        if (items.length === limit) return { items, more: true };
        const { messageId, ...shown } = masked;
        items.push({ ...shown, operation, archivedAt: archivedAt.toISOString() });
      }
    }
    return { items, more: false };
  },
);
