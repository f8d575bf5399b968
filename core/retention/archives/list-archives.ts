import { and, desc, eq, inArray, isNull, lt, notInArray, sql, sum } from 'drizzle-orm';
import { retentionEndpoints } from '@/contract/api/retention';
import { kindsThat } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { operationColumns } from '@/core/operations/stored-operation';
import { readHolds } from '@/core/protection/holds';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { alias } from 'drizzle-orm/pg-core';
import { isGroup } from '@/core/sources/source';
import { isSourceOrItsMember } from '@/db/schema/sources';

export const listArchives = defineAction(
  retentionEndpoints.listArchives,
  async (context, { name, limit, cursor }) => {
    const source = requireSourceOrGroup(context, name);
    const keepArchive = source.settings.retention?.keepArchive;
    // The batches of an operation on a group are those of its parts.
    const parts = alias(operations, 'parts');
    const found = await context.store
      .select({
        operation: operationColumns,
        rows: sum(sql`${batches.rowCount} - coalesce(${archiveChunks.erasedRows}, 0)`).mapWith(Number),
        keptBy: sql<
          string | null
        >`string_agg(distinct coalesce(${parts.expiredBesides}, ${operations.expiredBesides}), ',')`,
        bytes: sum(archiveChunks.bytes).mapWith(Number),
      })
      .from(operations)
      .leftJoin(parts, eq(parts.parentId, operations.id))
      .innerJoin(
        batches,
        and(
          eq(batches.operationId, sql`coalesce(${parts.id}, ${operations.id})`),
          notInArray(batches.status, ['staged', 'rolledBack']),
        ),
      )
      // A chunk that has gone missing still counts, so that its archive does not shrink with no word.
      .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
      .where(
        and(
          isSourceOrItsMember(operations.sourceId, source.id),
          isGroup(source) ? isNull(operations.parentId) : undefined,
          eq(operations.archive, true),
          inArray(operations.kind, kindsThat('archives')),
          cursor === undefined ? undefined : lt(operations.number, Number(cursor)),
        ),
      )
      .groupBy(operations.id)
      .orderBy(desc(operations.number))
      .limit(limit + 1);
    const holds = await readHolds(context, source.id);
    const items = found.slice(0, limit).map(({ operation, rows, bytes, keptBy }) => ({
      operation: summarizeOperation(operation),
      rows,
      bytes: bytes ?? 0,
      expiresAt:
        operation.finishedAt && keepArchive !== undefined
          ? new Date(operation.finishedAt.getTime() + keepArchive).toISOString()
          : null,
      ...(holds.some(({ id }) => keptBy?.includes(id)) && { held: true as const }),
    }));
    return { items, nextCursor: found.length > limit ? String(found[limit - 1]?.operation.number) : null };
  },
);
