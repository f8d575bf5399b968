import { type SQL, sql } from 'drizzle-orm';
import type { StoredSummary } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf } from '@/outbox/postgres/keys';
import { asText } from '@/outbox/postgres/sql';
import { timeText } from '@/outbox/postgres/time';
import { errorTextOf } from './error-text';
import type { ListedScope } from './scopes';

/** Enough of a type or an id for any list; nothing stops a column from holding megabytes. */
export function labelOf(expression: SQL | undefined): SQL {
  return sql`left(${asText(expression)}, 500)`;
}

/** A row as a `StoredSummary` in JSON. */
export function summaryOf(scope: ListedScope): SQL {
  const { table, columns, stateText } = scope;
  return sql`json_build_object('id', ${idOf(table)}, 'state', ${stateText}, 'type', ${labelOf(columns.type)},
    'aggregate', ${labelOf(columns.aggregate)}, 'attempts', ${columns.attempts ?? sql`null`}::float8,
    'createdAt', ${timeText(columns.createdAt)}, 'dueAt', ${timeText(columns.dueAt)},
    'finishedAt', ${timeText(columns.finishedAt)}, 'errorText', ${errorTextOf(scope)})`;
}

export async function readSummaries(
  transaction: Transaction,
  scope: ListedScope,
  limit: number,
): Promise<StoredSummary[]> {
  const rows = await transaction.rows<{ summary: StoredSummary }>(
    sql`select ${summaryOf(scope)} as summary from ${scope.table.sql} where ${scope.predicate} limit ${limit}::int`,
  );
  return rows.map(({ summary }) => summary);
}

/** Rows that were read by their ids, in the order of those ids. A row that has gone meanwhile is left out. */
export function inOrderOf<Row extends { id: string }>(ids: string[], rows: Row[]): Row[] {
  const places = new Map(ids.map((id, place) => [id, place]));
  return rows.toSorted((a, b) => (places.get(a.id) ?? 0) - (places.get(b.id) ?? 0));
}
