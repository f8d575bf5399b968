// What a waiting row shows of the relay's work on it, beyond the mapped columns.
import { type SQL, sql } from 'drizzle-orm';
import { plainColumnName } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import { findColumn, type Table } from './catalog';
import type { Transaction } from './connection';
import { allOf, fragment, isNotTrue } from './sql';

/** Each is absent where the mapping does not show it. */
export interface DeliverySigns {
  neverTried?: SQL;
  hasError?: SQL;
  /** The column that tells the states apart. */
  status?: SQL;
}

/** The texts of an error column that holds no error. */
export const emptyErrors = "('', '{}', '[]', 'null')";

/** Every count of the backlog uses it, so only a column that we may read counts: an expression may be costly, or fail. */
async function hasErrorIn(
  transaction: Transaction,
  { columns, states: { pending } }: SourceSettings,
  table: Table,
): Promise<SQL | undefined> {
  const error = (typeof pending === 'object' ? pending.columns.error : undefined) ?? columns.error;
  const name = error && plainColumnName(error);
  const column = name && findColumn(table, name);
  if (!column) return undefined;
  const readable = await transaction.rows(
    sql`select where has_column_privilege(${table.oid}::oid, ${column.name}::text, 'select')`,
  );
  if (readable.length === 0) return undefined;
  // The size comes first, so that a long error is never unpacked.
  return sql`coalesce(pg_column_size(${column.sql}) > 32 or ${column.sql}::text not in ${sql.raw(emptyErrors)}, false)`;
}

const comparedName = /("(?:[^"]|"")+"|[\p{L}_][\p{L}\p{N}_$]*)(?:::\w+)?\)?\s*(?:=|<>|!=|(?:not\s+)?in\b)/giu;

/** The column that the states compare with their values, as they write it. Of several, one named like a status. */
export function statusColumnOf({ states }: SourceSettings, table: Table): string | undefined {
  const names = Object.values(states)
    .flatMap((rows) => (typeof rows === 'string' ? [...rows.matchAll(comparedName)] : []))
    .map(([, name = '']) => name)
    .filter((name) => (findColumn(table, plainColumnName(name) ?? '')?.type ?? 'boolean') !== 'boolean');
  return (
    names.find((name) => /stat(us|e)|phase|stage/i.test(name)) ??
    names.find((name, index) => names.indexOf(name) < index && !/attempt|retr|tries|count/i.test(name))
  );
}

/** For the table of the pending rows. */
export async function deliverySignsIn(
  transaction: Transaction,
  settings: SourceSettings,
  table: Table,
  attempts: SQL | undefined,
): Promise<DeliverySigns> {
  const hasError = await hasErrorIn(transaction, settings, table);
  const status = typeof settings.states.pending === 'string' ? statusColumnOf(settings, table) : undefined;
  const showsNoTry =
    (attempts ?? hasError) &&
    allOf(attempts && sql`coalesce(${attempts}, 0) = 0`, hasError && isNotTrue(hasError));
  const neverTried = settings.neverTried ? fragment(settings.neverTried) : showsNoTry;
  return {
    ...(neverTried && { neverTried }),
    ...(hasError && { hasError }),
    ...(status && { status: fragment(status) }),
  };
}
