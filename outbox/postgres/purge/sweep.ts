import { type SQL, sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Table } from '@/outbox/postgres/catalog';
import { type BatchResult, finishRows, type Steps, takeRows } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import { typeLabel } from '@/outbox/postgres/dry-run/candidates';
import {
  ageTime,
  cutoffOf,
  type Exclusion,
  exclusionOf,
  isOlderThan,
} from '@/outbox/postgres/dry-run/conditions';
import { storedBytes, toastedBytes } from '@/outbox/postgres/dry-run/sizes';
import { idOf, keyColumns, keyValues } from '@/outbox/postgres/keys';
import type { StateScope } from '@/outbox/postgres/mapping';
import { allOf, anyOf, commaList, isNotTrue } from '@/outbox/postgres/sql';
import { isoText } from '@/outbox/postgres/time';

export interface Cutoffs {
  cutoff: string;
  /** Types that have a cut-off of their own. */
  typeCutoffs: Record<string, string>;
}

export interface SweepGroup {
  type: string | null;
  leftOut: string | null;
  count: number;
  toastedBytes: number;
  oldest: string;
  newest: string;
}

/** Ages in milliseconds, as absolute times. */
export async function readCutoffs(
  transaction: Transaction,
  age: number,
  agesByType: Record<string, number> = {},
): Promise<Cutoffs> {
  const own: [string, string][] = [];
  for (const [type, typeAge] of Object.entries(agesByType))
    own.push([type, await cutoffOf(transaction, typeAge)]);
  return { cutoff: await cutoffOf(transaction, age), typeCutoffs: Object.fromEntries(own) };
}

export function isPastCutoffs(scope: StateScope, { cutoff, typeCutoffs }: Cutoffs): SQL {
  const own = Object.entries(typeCutoffs);
  if (own.length === 0) return isOlderThan(scope, cutoff);
  const { type } = scope.columns;
  if (!type)
    throw new ConsoleError('not-supported', '`retention.byType` needs `columns.type` in the mapping.');
  const isType = (name: string): SQL => sql`${type}::text = ${name}::text`;
  return anyOf(
    allOf(isNotTrue(anyOf(...own.map(([name]) => isType(name)))), isOlderThan(scope, cutoff)),
    ...own.map(([name, instant]) => allOf(isType(name), isOlderThan(scope, instant))),
  );
}

/** Counts by type, over the whole table or over `percent` of its pages. */
export function countSweep(
  transaction: Transaction,
  scope: StateScope,
  condition: SQL,
  exclusions: Exclusion[],
  percent?: number,
): Promise<SweepGroup[]> {
  const time = ageTime(scope);
  const sampled = percent === undefined ? sql`` : sql`tablesample system (${percent}::float4)`;
  return transaction.rows<SweepGroup>(sql`
    select ${typeLabel(scope)} as type, ${exclusionOf(exclusions)} as "leftOut", count(*)::float8 as count,
      sum(${toastedBytes(scope.table)})::float8 as "toastedBytes",
      ${isoText(time.toInstant(sql`min(${time.stored})`))} as oldest, ${isoText(time.toInstant(sql`max(${time.stored})`))} as newest
    from ${scope.table.sql} ${sampled} where ${allOf(scope.predicate, condition)} group by 1, 2`);
}

export async function readLastId(transaction: Transaction, table: Table): Promise<string | undefined> {
  const descending = commaList(table.key.map((column) => sql`${column.sql} desc`));
  const [last] = await transaction.rows<{ _oc_id: string }>(
    sql`select ${idOf(table)} as _oc_id from ${table.sql} order by ${descending} limit 1`,
  );
  return last?._oc_id;
}

export function inKeyRange(table: Table, after: string | null, through: string): SQL {
  const key = sql`(${keyColumns(table)})`;
  return allOf(
    after === null ? undefined : sql`${key} > (${keyValues(table, after)})`,
    sql`${key} <= (${keyValues(table, through)})`,
  );
}

/** The id that lies `size` keys on. Going by keys bounds a batch's work with no index but the primary key's. */
export async function readWindowEnd(
  transaction: Transaction,
  table: Table,
  after: string | null,
  lastId: string,
  size: number,
): Promise<string> {
  const [end] = await transaction.rows<{ _oc_id: string }>(sql`
    select ${idOf(table)} as _oc_id
    from (select ${keyColumns(table)} from ${table.sql} where ${inKeyRange(table, after, lastId)} order by ${keyColumns(table)} offset ${size - 1} limit 1) _oc_end`);
  return end?._oc_id ?? lastId;
}

/** A count, since a search for the first row would tempt the planner to scan the table. */
export async function countRows(transaction: Transaction, table: Table, guard: SQL): Promise<number> {
  const [rows] = await transaction.rows<{ count: number }>(
    sql`select count(*)::float8 as count from ${table.sql} where ${guard}`,
  );
  return rows?.count ?? 0;
}

/** The stored size of the rows that meet the guard, and that of the largest. */
export async function weighRows(
  transaction: Transaction,
  table: Table,
  guard: SQL,
): Promise<{ bytes: number; largest: number }> {
  const [rows] = await transaction.rows<{ bytes: number; largest: number }>(sql`
    select coalesce(sum(_oc_bytes), 0)::float8 as bytes, coalesce(max(_oc_bytes), 0)::float8 as largest
    from (select ${storedBytes(table)} as _oc_bytes from ${table.sql} where ${guard} offset 0) _oc_rows`);
  return rows ?? { bytes: 0, largest: 0 };
}

/** Deletes the rows of a window that meet the guard, and never more than `most`. */
export async function sweepWindow(
  transaction: Transaction,
  steps: Steps,
  guard: SQL,
  most: number | undefined,
): Promise<BatchResult> {
  const { table } = steps.scope;
  const firstRows = sql`(${keyColumns(table)}) in (select ${keyColumns(table)} from ${table.sql} where ${guard} order by ${keyColumns(table)} limit ${most})`;
  const taken = await takeRows(transaction, steps, most === undefined ? guard : allOf(guard, firstRows));
  return { ...(await finishRows(transaction, steps, taken)), skipped: [], locked: [] };
}
