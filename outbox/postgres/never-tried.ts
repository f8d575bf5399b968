import { type SQL, sql } from 'drizzle-orm';
import { plainColumnName } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import { findColumn, type Table } from './catalog';
import type { Transaction } from './connection';
import { allOf, fragment } from './sql';

/**
 * The pending rows' error, if it is a column that we may read. Every count of the backlog uses it, so it must not be
 * an expression that is costly or may fail.
 */
async function plainErrorColumn(
  transaction: Transaction,
  { columns, states: { pending } }: SourceSettings,
  table: Table,
): Promise<SQL | undefined> {
  const mapped = (typeof pending === 'object' ? pending.columns.error : undefined) ?? columns.error;
  const name = mapped && plainColumnName(mapped);
  const column = name ? findColumn(table, name) : undefined;
  if (!column) return undefined;
  const readable = await transaction.rows(
    sql`select where has_column_privilege(${table.oid}::oid, ${column.name}::text, 'select')`,
  );
  return readable.length > 0 ? column.sql : undefined;
}

/** What shows that the relay has never tried a pending row. Undefined if nothing does, or if there is no due time. */
export async function neverTriedIn(
  transaction: Transaction,
  settings: SourceSettings,
  { table, columns: { dueAt, attempts } }: { table: Table; columns: { dueAt?: unknown; attempts?: SQL } },
): Promise<SQL | undefined> {
  if (!dueAt) return undefined;
  if (settings.neverTried) return fragment(settings.neverTried);
  const error = await plainErrorColumn(transaction, settings, table);
  if (!attempts && !error) return undefined;
  return allOf(
    attempts && sql`coalesce(${attempts}, 0) = 0`,
    error && sql`(${error} is null or ${error}::text in ('', '{}', '[]', 'null'))`,
  );
}
