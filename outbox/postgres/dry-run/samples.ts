import { type SQL, sql } from 'drizzle-orm';
import { longestSampleText, type RowText, type SampleRow } from '@/outbox/changes';
import type { Table } from '@/outbox/postgres/catalog';
import { readByIds } from '@/outbox/postgres/changes/locate-rows';
import type { Assignment, PlannedChange } from '@/outbox/postgres/changes/planned-change';
import type { Transaction } from '@/outbox/postgres/connection';
import { hasIdIn, idOf } from '@/outbox/postgres/keys';
import type { Scope } from '@/outbox/postgres/mapping';
import { commaList } from '@/outbox/postgres/sql';
import { isSourceError } from '@/outbox/source-error';
import { typeLabel } from './candidates';

const cut = (text: SQL): SQL => sql`left(${text}::text, ${sql.raw(String(longestSampleText))})`;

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

/** These rows, with what each column that the change writes would become. It is worked out by reading alone. */
export async function readSamples(
  transaction: Transaction,
  { scope, assignments, insertion, rewritten = [] }: PlannedChange,
  ids: string[],
): Promise<SampleRow[]> {
  const rows = await readRowTexts(transaction, scope, hasIdIn(scope.table, ids), ids.length);
  const samples: SampleRow[] = ids.flatMap((id) =>
    rows.filter((row) => row.id === id).map((row) => ({ ...row, written: [] })),
  );
  const given = insertion?.values.filter(
    ({ column, expression }) => expression !== column.sql && !rewritten.some((one) => one.column === column),
  );
  for (const assignment of given ?? assignments) {
    const texts = await evaluate(transaction, scope.table, ids, assignment);
    for (const { id, written } of samples)
      written.push({ column: assignment.column.name, text: texts && (texts.get(id) ?? null) });
  }
  return samples;
}
