import { type SQL, sql } from 'drizzle-orm';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { storedBounds } from '@/outbox/postgres/stored-sql';

/**
 * A row for each partition of a table that is partitioned by ranges of one time, but for a default one: `oid`, `bounds`,
 * `starts`, `ends` and `has_default`. It locks nothing.
 */
export function timeRangesOf({ oid }: Pick<Table, 'oid'>): SQL {
  const limit = (pattern: string, unbounded: string): SQL =>
    sql`coalesce(substring(bounds from ${pattern}::text), ${unbounded}::text)::timestamptz`;
  return sql`(select oid, bounds, has_default,
      ${limit("FROM \\('([^']*)'\\)", '-infinity')} as starts, ${limit(" TO \\('([^']*)'\\)", 'infinity')} as ends
    from (select c.oid, pg_get_expr(c.relpartbound, 0) as bounds, p.partdefid <> 0 as has_default
      from pg_partitioned_table p
      join pg_attribute a on a.attrelid = p.partrelid and a.attnum = p.partattrs[0]
      join pg_inherits i on i.inhparent = p.partrelid
      join pg_class c on c.oid = i.inhrelid and c.oid <> p.partdefid
      where p.partrelid = ${String(oid)}::oid and p.partstrat = 'r' and p.partnatts = 1
        and a.atttypid in ('timestamptz'::regtype, 'timestamp'::regtype, 'date'::regtype) offset 0) _oc_bounds)`;
}

/** Whether a row at the end of these bounds would find no partition. */
export async function lacksRange(transaction: Transaction, table: Table, bounds: string): Promise<boolean> {
  const end = sql`${storedBounds(bounds).to}::timestamptz`;
  const lacking = await transaction.rows(sql`
    select from pg_partitioned_table where partrelid = ${String(table.oid)}::oid and partdefid = 0
      and not exists (select from ${timeRangesOf(table)} _oc_ranges where starts < ${end} and ${end} <= ends)`);
  return lacking.length > 0;
}
