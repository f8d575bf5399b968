import { and, eq, gt, inArray, isNotNull, or, sql } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { kindsThat } from '@/contract/kinds';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { batches, operationRows, operations } from '@/db/schema/operations';
import type { ReplayTimes } from './follow-rows';

type Replayed = { id: string | null; at: Date };

/** A replayed row keeps its creation time, and may have no other. Its operation's last batch says when it came back. */
export function replayTimesOf(context: Context, { id: sourceId, settings: { replay } }: Source): ReplayTimes {
  const insertsRows = Boolean(replay?.move ?? replay?.copy ?? replay?.from.sent);
  const bringsRowsBack = and(
    eq(operations.sourceId, sourceId),
    inArray(operations.kind, kindsThat('returnsRows')),
  );
  const lastBatchAt = sql`(select ${batches.createdAt} from ${batches}
    where ${batches.operationId} = ${operations.id} order by ${batches.id} desc limit 1)`.mapWith(
    batches.createdAt,
  );

  async function find(
    column: typeof operationRows.id | typeof operationRows.newId,
    ids: string[],
    since: Date,
  ): Promise<Replayed[]> {
    return context.store
      .select({ id: column, at: lastBatchAt })
      .from(operationRows)
      .innerJoin(operations, eq(operations.number, operationRows.operationNumber))
      .where(
        and(
          inArray(column, ids),
          bringsRowsBack,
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

  /** A row's new id is recorded only once its batch is confirmed. Until then, any row that has just appeared may be one. */
  async function findInserted(ids: string[]): Promise<Replayed[]> {
    const [unconfirmed] = await context.store
      .select({ at: batches.createdAt })
      .from(batches)
      .innerJoin(operations, eq(operations.id, batches.operationId))
      .where(and(bringsRowsBack, eq(operations.needsRunner, true), eq(batches.status, 'unconfirmed')))
      .limit(1);
    if (unconfirmed) return ids.map((id) => ({ id, at: unconfirmed.at }));
    // New ids have no index, so only recent operations are searched for them.
    return find(operationRows.newId, ids, new Date(context.now().getTime() - day));
  }

  return async (ids) => {
    const found = await find(operationRows.id, ids, new Date(0));
    if (insertsRows) found.push(...(await findInserted(ids)));
    return new Map(found.map(({ id, at }) => [id ?? '', at.getTime()] as const).sort((a, b) => a[1] - b[1]));
  };
}
