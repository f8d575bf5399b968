import { type SQL, sql } from 'drizzle-orm';
import type { TableReference } from '@/contract/change-summary';
import { invalidFields } from '@/contract/errors';
import { describeTable, type Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { hasIdIn, idOf } from '@/outbox/postgres/keys';
import { commaList } from '@/outbox/postgres/sql';
import { isSourceError } from '@/outbox/source-error';

export function describeReference(transaction: Transaction, { name, key }: TableReference): Promise<Table> {
  return describeTable(transaction, name, key);
}

/** One value for each of these rows that exists, by id. */
export async function readByIds<Value>(
  transaction: Transaction,
  table: Table,
  ids: string[],
  value: SQL,
): Promise<Map<string, Value>> {
  if (ids.length === 0) return new Map();
  const rows = await transaction.rows<{ _oc_id: string; _oc_value: Value }>(
    sql`select ${idOf(table)} as _oc_id, ${value} as _oc_value from ${table.sql} where ${hasIdIn(table, ids)}`,
  );
  return new Map(rows.map((row) => [row._oc_id, row._oc_value]));
}

/** The `xmin` of each of these rows that exists. */
export function readVersions(
  transaction: Transaction,
  table: Table,
  ids: string[],
): Promise<Map<string, string>> {
  return readByIds(transaction, table, ids, sql`xmin::text`);
}

export type Fingerprints = Map<string, { version: string; digest: number }>;

/**
 * A row's id, `xmin` and hash. A server that crashes before a commit can give the batch's transaction id to someone
 * else, so a new `xmin` alone does not prove that the batch wrote the row.
 */
export function fingerprintOf(table: Table): SQL {
  const columns = commaList(table.columns.map((column) => column.sql));
  return sql`${idOf(table)}, xmin::text, hashtext(row(${columns})::text)::text`;
}

/** Runs a statement that returns `fingerprintOf`. */
export async function fingerprintsFrom(transaction: Transaction, statement: SQL): Promise<Fingerprints> {
  const rows = await transaction.texts<[id: string, version: string, digest: string]>(statement);
  return new Map(rows.map(([id, version, digest]) => [id, { version, digest: Number(digest) }]));
}

/** Of those of these rows that exist. */
export async function readFingerprints(
  transaction: Transaction,
  table: Table,
  ids: string[],
): Promise<Fingerprints> {
  if (ids.length === 0) return new Map();
  return fingerprintsFrom(
    transaction,
    sql`select ${fingerprintOf(table)} from ${table.sql} where ${hasIdIn(table, ids)}`,
  );
}

/** Refuses ids that are not of the key's type. */
export async function checkIds(transaction: Transaction, table: Table, ids: string[]): Promise<void> {
  try {
    await transaction.rows(sql`select from ${table.sql} where ${hasIdIn(table, ids)} limit 1`);
  } catch (error) {
    if (!isSourceError(error, 'invalidValue')) throw error;
    throw invalidFields({ path: 'select.ids', problem: error.message });
  }
}
