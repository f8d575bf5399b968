import { type SQL, sql } from 'drizzle-orm';
import { limits } from '@/contract/limits';
import type { MessageAddress, TimelineRow } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf, keyColumns } from '@/outbox/postgres/keys';
import type { Mapping } from '@/outbox/postgres/mapping';
import { allOf } from '@/outbox/postgres/sql';
import { hasText } from './conditions';
import { locateMessage } from './locate-message';
import { type ListedScope, scopesOf } from './scopes';
import { summaryOf } from './summaries';
import { readValues } from './values';

interface Aggregate {
  id: string;
  type: string | null;
}

const rowsEachWay = 20;

function ofAggregate({ table, columns, predicate }: ListedScope, aggregate: Aggregate): SQL {
  const { aggregate: id, aggregateType: type } = columns;
  const sameType =
    type && (aggregate.type === null ? sql`${type} is null` : hasText(table, type, aggregate.type));
  return allOf(predicate, id ? hasText(table, id, aggregate.id) : sql`false`, sameType);
}

/** An aggregate's rows on both sides of one of them, and its head however far off that is. */
function rowsAround(
  transaction: Transaction,
  allScopes: ListedScope[],
  aggregate: Aggregate,
  aroundId: string,
): Promise<TimelineRow[]> {
  const scopes = allScopes.filter(({ columns }) => columns.aggregate);
  const bySequence = scopes.every(({ columns }) => columns.sequence);
  const parts = scopes.map(
    (scope) => sql`
      select ${summaryOf(scope)} as summary, ${idOf(scope.table)} as id, ${scope.stateText} as state,
        ${(bySequence && scope.columns.sequence) || sql`0`} as sequence,
        ${scope.columns.createdAt?.toInstant() ?? sql`null::timestamptz`} as created,
        row_number() over (order by ${keyColumns(scope.table)}) as by_key
      from ${scope.table.sql} where ${ofAggregate(scope, aggregate)}`,
  );
  return transaction.rows<TimelineRow>(sql`
    with _oc_rows as (
      select summary, id, state, row_number() over (order by sequence, created, by_key)::int as position
      from (${sql.join(parts, sql` union all `)}) _oc_parts
    ), _oc_whole as (
      select count(*)::int as total, coalesce(max(position) filter (where state = 'sent'), 0) as "lastSent",
        min(position) filter (where id = ${aroundId}::text) as around
      from _oc_rows
    ), _oc_head as (
      select min(position) as head from _oc_rows, _oc_whole
      where position > "lastSent" and state in ('pending', 'inFlight', 'dead')
    )
    select summary, position, total, "lastSent", head,
      (select count(*)::int from _oc_rows, _oc_head where position > head and state = 'pending') as waiting
    from _oc_rows, _oc_whole, _oc_head
    where abs(position - around) <= ${rowsEachWay}::int or position = head order by position`);
}

export async function readTimeline(
  transaction: Transaction,
  mapping: Mapping,
  address: MessageAddress,
): Promise<TimelineRow[]> {
  const { scope, summary } = await locateMessage(transaction, mapping, address);
  const { aggregate, aggregateType } = scope.columns;
  const wanted = [aggregate, aggregateType].map((expression) => ({ expression, most: limits.valueShown }));
  const [row] = await readValues(transaction, scope, wanted, 1);
  const [id, type] = row?.values ?? [];
  if (!id) return [];
  return rowsAround(
    transaction,
    scopesOf(mapping, undefined),
    { id: id.text, type: type?.text ?? null },
    summary.id,
  );
}
