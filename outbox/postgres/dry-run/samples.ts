import { type SQL, sql } from 'drizzle-orm';
import type { Table } from '@/outbox/postgres/catalog';
import { readByIds } from '@/outbox/postgres/changes/locate-rows';
import type { Assignment, Change } from '@/outbox/postgres/changes/plan-change';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf } from '@/outbox/postgres/keys';
import type { Scope } from '@/outbox/postgres/mapping';
import { isSourceError } from '@/outbox/source-error';
import { commaList } from '@/outbox/postgres/sql';
import { typeLabel } from './candidates';

/** Enough of a value to judge it by; a payload can be many megabytes. */
export const longestSampleText = 2000;
const cut = (text: SQL): SQL => sql`left(${text}::text, ${sql.raw(String(longestSampleText))})`;

export interface RowText {
  id: string;
  type: string | null;
  /** By column name, each cut short. */
  texts: Record<string, string | null>;
}

export async function readRowTexts(
  transaction: Transaction,
  scope: Pick<Scope, 'table' | 'columns'>,
  condition: SQL,
  limit: number,
): Promise<RowText[]> {
  const { table } = scope;
  const rows = await transaction.rows<{
    _oc_id: string;
    _oc_type: string | null;
    _oc_texts: (string | null)[];
  }>(sql`
    select ${idOf(table)} as _oc_id, ${typeLabel(scope)} as _oc_type, to_json(array[${commaList(table.columns.map((column) => cut(column.sql)))}]) as _oc_texts
    from ${table.sql} where ${condition} limit ${limit}`);
  return rows.map((row) => ({
    id: row._oc_id,
    type: row._oc_type,
    texts: Object.fromEntries(table.columns.map(({ name }, index) => [name, row._oc_texts[index] ?? null])),
  }));
}

/** Undefined for what only a write can tell, such as DEFAULT or nextval(). */
async function evaluate(
  transaction: Transaction,
  table: Table,
  ids: string[],
  { column, expression }: Assignment,
): Promise<Map<string, string | null> | undefined> {
  try {
    return await transaction.savepoint(() =>
      readByIds(transaction, table, ids, cut(sql`${expression}::${sql.raw(column.type)}`)),
    );
  } catch (error) {
    if (isSourceError(error) && error.failure !== 'unreachable') return undefined;
    throw error;
  }
}

/** What each column that a change writes would become, worked out by reading alone. */
export async function readNewValues(
  transaction: Transaction,
  { scope, assignments, insertion }: Change,
  ids: string[],
): Promise<{ column: string; values?: Map<string, string | null> }[]> {
  const given = insertion?.values.filter(({ column, expression }) => expression !== column.sql);
  const columns = [];
  for (const assignment of given ?? assignments) {
    columns.push({
      column: assignment.column.name,
      values: await evaluate(transaction, scope.table, ids, assignment),
    });
  }
  return columns;
}
