import { type SQL, sql } from 'drizzle-orm';
import type { Plan } from '@/outbox/changes';
import type { Column, Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { triggersOn } from '@/outbox/postgres/side-effects';
import { commaList, textArray } from '@/outbox/postgres/sql';
import { type PlannedChange, rewrittenInPlace } from './planned-change';

export interface Privilege {
  table: Table;
  name: 'SELECT' | 'INSERT' | 'UPDATE' | 'DELETE';
  /** Default: the whole table. */
  columns?: Column[];
}

export function privilegesFor(change: PlannedChange): Privilege[] {
  const {
    action,
    scope: { table },
    assignments,
    insertion,
  } = change;
  const updated =
    action === 'call' ? undefined : [...rewrittenInPlace(change), ...assignments.map(({ column }) => column)];
  const altering: Privilege =
    action === 'delete' || action === 'move'
      ? { table, name: 'DELETE' }
      : { table, name: 'UPDATE', columns: updated };
  return [
    { table, name: 'SELECT' },
    ...(action === 'insert' ? [] : [altering]),
    ...(insertion ? (['SELECT', 'INSERT'] as const).map((name) => ({ table: insertion.table, name })) : []),
  ];
}

function grantIfMissing({ table, name, columns }: Privilege): SQL {
  const oid = sql`${String(table.oid)}::oid`;
  if (!columns)
    return sql`case when not has_table_privilege(${oid}, ${name}::text) then format('GRANT %s ON %s TO %I;', ${name}::text, ${table.name}::text, current_user) end`;
  // A grant on columns does not show in has_table_privilege.
  return sql`(select format('GRANT %s (%s) ON %s TO %I;', ${name}::text, string_agg(quote_ident(name), ', '), ${table.name}::text, current_user)
    from unnest(${textArray(columns.map((column) => column.name))}) name
    where not has_column_privilege(${oid}, name, ${name}::text) having count(*) > 0)`;
}

/** An insert that leaves a serial column to its default draws from that column's sequence. */
function sequenceGrants({ table, values }: NonNullable<PlannedChange['insertion']>): SQL {
  return sql`array(select format('GRANT USAGE ON SEQUENCE %s TO %I;', name, current_user)
    from (select pg_get_serial_sequence(${table.name}::text, attname) as name from pg_attribute
           where attrelid = ${String(table.oid)}::oid and attnum > 0 and not attisdropped and attidentity = ''
             and attname::text <> all(${textArray(values.map(({ column }) => column.name))}) offset 0) sequences
    where not has_sequence_privilege(name, 'USAGE'))`;
}

/** The least GRANT statements that our role still lacks. */
export async function missingGrants(
  transaction: Transaction,
  privileges: Privilege[],
  insertion?: PlannedChange['insertion'],
): Promise<string[]> {
  const [row] = await transaction.rows<{ grants: string[] }>(
    sql`select array_remove(array[${commaList(privileges.map(grantIfMissing))}], null) || ${insertion ? sequenceGrants(insertion) : sql`'{}'::text[]`} as grants`,
  );
  return [...new Set(row?.grants)];
}

/** What our role lacks for statements that need these privileges, and the triggers that they would fire. */
export async function readAccess(
  transaction: Transaction,
  privileges: Privilege[],
  insertion?: PlannedChange['insertion'],
): Promise<Pick<Plan, 'missingGrants' | 'triggers'>> {
  const triggers = [];
  for (const { table, name: event } of privileges) {
    const names = (await triggersOn(transaction, table))
      .filter(({ events }) => events.some((fired) => fired.toUpperCase() === event))
      .map(({ name }) => name);
    if (names.length > 0) triggers.push({ event, table: table.name, names });
  }
  return { missingGrants: await missingGrants(transaction, privileges, insertion), triggers };
}
