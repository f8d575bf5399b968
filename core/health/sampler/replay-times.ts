import { and, eq, gt, inArray, isNotNull, or, sql } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { type Context, requireSource } from '@/core/context';
import { batches, operationRows, operations } from '@/db/schema/operations';
import type { ReplayTimes } from './follow-rows';

/** A replayed row keeps its creation time, and may have no other. Its operation's last batch says when it came back. */
export function replayTimesOf(context: Context, source: string): ReplayTimes {
  const { replay } = requireSource(context, source).settings;
  const insertsRows = Boolean(replay?.move ?? replay?.copy ?? replay?.from.sent);
  const lastBatchAt = sql`(select ${batches.createdAt} from ${batches}
    where ${batches.operationId} = ${operations.id} order by ${batches.id} desc limit 1)`.mapWith(
    batches.createdAt,
  );

  async function find(
    column: typeof operationRows.id | typeof operationRows.newId,
    ids: string[],
    since: Date,
  ) {
    return context.store
      .select({ id: column, at: lastBatchAt })
      .from(operationRows)
      .innerJoin(operations, eq(operations.number, operationRows.operationNumber))
      .where(
        and(
          inArray(column, ids),
          eq(operations.source, source),
          inArray(operations.kind, ['replay', 'restore']),
          gt(operations.startedAt, since),
          isNotNull(lastBatchAt),
          // The source commits a batch before the store marks its rows.
          or(
            inArray(operationRows.status, ['applied', 'unknown']),
            and(eq(operationRows.status, 'waiting'), eq(operations.status, 'running')),
          ),
        ),
      );
  }

  return async (ids) => {
    const found = await find(operationRows.id, ids, new Date(0));
    // New ids have no index, so only recent operations are searched for them.
    if (insertsRows)
      found.push(...(await find(operationRows.newId, ids, new Date(context.now().getTime() - day))));
    return new Map(found.map(({ id, at }) => [id ?? '', at.getTime()] as const).sort((a, b) => a[1] - b[1]));
  };
}
