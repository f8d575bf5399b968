import { type SQL, sql } from 'drizzle-orm';
import type { Column } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf, keyColumns, keyOf, keyValues } from '@/outbox/postgres/keys';
import type { Scope } from '@/outbox/postgres/mapping';
import { allOf, anyOf, asText, commaList } from '@/outbox/postgres/sql';
import { columnBehind } from './conditions';
import { errorTextOf } from './error-text';

/** How far a scope has been read. Reading goes by time and then by key, and may switch from one to the other at any row. */
export interface Progress {
  order: 'createdAt' | 'key';
  descending: boolean;
  /** The last row read in the order of time, or `all` once every row that has a time has been read. */
  byTime?: { time: string; id: string } | 'all';
  /** The last row read in the order of keys. */
  byKey?: string;
}

export interface KeyedRow {
  id: string;
  time: string | null;
  error: string | null;
}

interface ScanOptions {
  limit: number;
  withErrors: boolean;
  /** The last id to look at. */
  upTo?: string;
}

/** The creation time, if it is a plain column. A cursor needs its type, which an expression does not reveal. */
export function timeColumnOf({ table, columns }: Scope): Column | undefined {
  return columns.createdAt && columnBehind(table, columns.createdAt.stored);
}

const beyond = ({ descending }: Progress): SQL => (descending ? sql`<` : sql`>`);

function orderBy(columns: Column[], { descending }: Progress): SQL {
  return commaList(columns.map((column) => (descending ? sql`${column.sql} desc` : column.sql)));
}

function unreadByKey({ table }: Scope, progress: Progress): SQL | undefined {
  if (progress.byKey === undefined) return undefined;
  return sql`(${keyColumns(table)}) ${beyond(progress)} (${keyValues(table, progress.byKey)})`;
}

function unreadByTime({ table }: Scope, time: Column, progress: Progress): SQL {
  const { byTime, order } = progress;
  const timeless = sql`${time.sql} is null`;
  if (byTime === 'all') return timeless;
  if (!byTime) return order === 'key' ? sql`true` : sql`${time.sql} is not null`;
  // As one row comparison, which an index can start from.
  const later = sql`(${time.sql}, ${keyColumns(table)}) ${beyond(progress)}
    (${byTime.time}::text::${sql.raw(time.type)}, ${keyValues(table, byTime.id)})`;
  return order === 'key' ? anyOf(timeless, later) : later;
}

function scanQuery(scope: Scope, progress: Progress, { limit, withErrors, upTo }: ScanOptions): SQL {
  const { table } = scope;
  const time = timeColumnOf(scope);
  const within = progress.descending ? sql`>=` : sql`<=`;
  const condition = allOf(
    scope.predicate,
    time && unreadByTime(scope, time, progress),
    unreadByKey(scope, progress),
    upTo === undefined ? undefined : sql`(${keyColumns(table)}) ${within} (${keyValues(table, upTo)})`,
  );
  const sortTime = progress.order === 'createdAt' ? time : undefined;
  return sql`
    select ${idOf(table)} as _oc_id, ${asText(sortTime?.sql)} as _oc_time,
      ${withErrors ? errorTextOf(scope) : sql`null::text`} as _oc_error
    from ${table.sql} where ${condition}
    order by ${orderBy([...(sortTime ? [sortTime] : []), ...keyOf(table)], progress)} limit ${sql.raw(String(limit))}`;
}

/** The next rows of a scope. */
export async function scanRows(
  transaction: Transaction,
  scope: Scope,
  progress: Progress,
  options: ScanOptions,
): Promise<KeyedRow[]> {
  const rows = await transaction.rows<{ _oc_id: string; _oc_time: string | null; _oc_error: string | null }>(
    scanQuery(scope, progress, options),
  );
  return rows.map((row) => ({ id: row._oc_id, time: row._oc_time, error: row._oc_error }));
}

/** The id that lies this many rows further on in the whole table, whatever their state. Undefined near its end. */
export async function idAhead(
  transaction: Transaction,
  scope: Scope,
  progress: Progress,
  rows: number,
): Promise<string | undefined> {
  const { table } = scope;
  const [found] = await transaction.rows<{ _oc_id: string }>(sql`
    select ${idOf(table)} as _oc_id from ${table.sql} where ${allOf(unreadByKey(scope, progress))}
    order by ${orderBy(keyOf(table), progress)} offset ${rows - 1}::int limit 1`);
  return found?._oc_id;
}

/** In the planner's units: about a million narrow rows read and sorted. */
const affordableCost = 60_000;

/** By time, unless each page would sort a large table for it while the key's index would do. */
export async function chooseOrder(
  transaction: Transaction,
  scope: Scope,
  descending: boolean,
): Promise<Progress['order']> {
  async function costOf(order: Progress['order']): Promise<number> {
    const query = scanQuery(scope, { order, descending }, { limit: 50, withErrors: false });
    const [row] = await transaction.rows<{ 'QUERY PLAN': { Plan: { 'Total Cost': number } }[] }>(
      sql`explain (format json) ${query}`,
    );
    return row?.['QUERY PLAN'][0]?.Plan['Total Cost'] ?? 0;
  }
  if (!timeColumnOf(scope)) return 'key';
  const byTime = await costOf('createdAt');
  return byTime <= affordableCost || byTime <= 2 * (await costOf('key')) ? 'createdAt' : 'key';
}

/** `most` caps the count, and with it the work where the rows are easy to find. */
export async function countRows(
  transaction: Transaction,
  { table, predicate }: Scope,
  most?: number,
): Promise<number> {
  const [row] = await transaction.rows<{ count: number }>(sql`
    select count(*)::float8 as count from (select from ${table.sql} where ${predicate} limit ${most ?? null}::int) _oc_rows`);
  return row?.count ?? 0;
}
