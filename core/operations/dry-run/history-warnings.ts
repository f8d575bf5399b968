import { and, desc, eq, gt, inArray, ne, type SQL, sql } from 'drizzle-orm';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { openStatuses } from '@/core/operations/transitions';
import { operationRows, operations, type RowStatus } from '@/db/schema/operations';

const mostOperations = 200;

/** How many of an operation's rows have this status in the latest other operations that meet the condition. */
async function countShared(
  { store }: Context,
  operation: StoredOperation,
  condition: SQL | undefined,
  status: RowStatus,
): Promise<number> {
  const others = await store
    .select({ number: operations.number })
    .from(operations)
    .where(and(eq(operations.sourceId, operation.sourceId), ne(operations.id, operation.id), condition))
    .orderBy(desc(operations.number))
    .limit(mostOperations);
  if (others.length === 0) return 0;
  const theirs = and(
    inArray(
      operationRows.operationNumber,
      others.map(({ number }) => number),
    ),
    eq(operationRows.status, status),
  );
  // INTERSECT is never a nested loop, whatever the planner believes of rows inserted a moment ago.
  const [shared] = await store.execute<{ count: number }>(sql`
    select count(*)::int as count from (
      select id from ${operationRows} where operation_number = ${operation.number}
      intersect select unnest(array[id, new_id]) from ${operationRows} where ${theirs}) shared`);
  return shared?.count ?? 0;
}

/** Warns of rows that an earlier operation of the same kind has changed. `ending` follows "3 rows were". */
export async function repeatWarnings(
  context: Context,
  operation: StoredOperation,
  ending: string,
): Promise<PreviewWarning[]> {
  const earlier = and(eq(operations.kind, operation.kind), gt(operations.applied, 0));
  const count = await countShared(context, operation, earlier, 'applied');
  const message = `${countOf(count, 'row was', 'rows were')} ${ending}`;
  return count > 0 ? [{ code: 'replayed-before', count, message }] : [];
}

/** Warns of rows that another open operation means to change. */
export async function overlapWarnings(
  context: Context,
  operation: StoredOperation,
): Promise<PreviewWarning[]> {
  const count = await countShared(context, operation, inArray(operations.status, openStatuses), 'waiting');
  const message = `${countOf(count, 'row is', 'rows are')} in another open operation. The first to reach a row changes it, and the other skips it.`;
  return count > 0 ? [{ code: 'in-other-operation', count, message }] : [];
}
