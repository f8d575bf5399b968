import { and, desc, eq, gt, inArray, ne, type SQL, sql } from 'drizzle-orm';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { openStatuses } from '@/core/operations/state-machine';
import type { StoredOperation } from '@/core/operations/stored-operation';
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
    .where(and(eq(operations.source, operation.source), ne(operations.id, operation.id), condition))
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

/** What other operations have done, or mean to do, with the same rows. */
export async function historyWarnings(
  context: Context,
  operation: StoredOperation,
): Promise<PreviewWarning[]> {
  const warnings: PreviewWarning[] = [];
  const { kind } = operation;
  const again =
    kind === 'replay' || kind === 'restore'
      ? await countShared(
          context,
          operation,
          and(eq(operations.kind, kind), gt(operations.applied, 0)),
          'applied',
        )
      : 0;
  if (again > 0) {
    const message =
      kind === 'replay'
        ? 'replayed before. If the cause is not mended, this replay will end the same way.'
        : 'restored before.';
    warnings.push({
      code: 'replayed-before',
      count: again,
      message: `${countOf(again, 'row was', 'rows were')} ${message}`,
    });
  }
  const shared = await countShared(context, operation, inArray(operations.status, openStatuses), 'waiting');
  if (shared > 0) {
    warnings.push({
      code: 'in-other-operation',
      count: shared,
      message: `${countOf(shared, 'row is', 'rows are')} in another open operation. The first to reach a row changes it, and the other skips it.`,
    });
  }
  return warnings;
}
