import { type SQL, sql } from 'drizzle-orm';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { isNotTrue, render } from '@/outbox/postgres/sql';

export interface PastPartition {
  name: string;
  /** Its FOR VALUES clause. */
  bounds: string;
  /** DETACH CONCURRENTLY needs PostgreSQL 14, and no default partition. */
  concurrently: boolean;
}

/** The partitions of a table partitioned by time whose whole range lies before the cut-off. */
export function readPastPartitions(
  transaction: Transaction,
  table: Table,
  cutoff: string,
): Promise<PastPartition[]> {
  return transaction.rows<PastPartition>(sql`
    with partitions as materialized (
      select format('%I.%I', n.nspname, c.relname) as name, pg_get_expr(c.relpartbound, c.oid) as bounds,
        p.partdefid = 0 and current_setting('server_version_num')::int >= 140000 as concurrently
      from pg_partitioned_table p
      join pg_attribute a on a.attrelid = p.partrelid and a.attnum = p.partattrs[0]
      join pg_inherits i on i.inhparent = p.partrelid
      join pg_class c on c.oid = i.inhrelid join pg_namespace n on n.oid = c.relnamespace
      where p.partrelid = ${String(table.oid)}::oid and p.partstrat = 'r' and p.partnatts = 1
        and a.atttypid in ('timestamptz'::regtype, 'timestamp'::regtype, 'date'::regtype))
    select * from partitions where substring(bounds from ' TO \\(''(.*)''\\)$')::timestamptz <= ${cutoff}::text::timestamptz order by bounds`);
}

/**
 * For the table's owner to run in psql; we never do. It checks before and after detaching, since a row can change
 * between the two, and puts the partition back if it holds anything that a purge would keep.
 */
export function dropPartitionScript(
  table: Table,
  { name, bounds, concurrently }: PastPartition,
  purgeable: SQL,
  timezone: string,
): string {
  const kept = render(isNotTrue(purgeable).inlineParams()).text;
  const check = `select not exists (select from ${name} where ${kept}) as droppable \\gset`;
  return `\\set ON_ERROR_STOP on
set timezone = '${timezone}';
set lock_timeout = '2s';
${check}
\\if :droppable
${concurrently ? `  -- If this times out, finish it at once with: alter table ${table.name} detach partition ${name} finalize;\n` : ''}  alter table ${table.name} detach partition ${name}${concurrently ? ' concurrently' : ''};
  ${check}
  \\if :droppable
    -- The console keeps no copy of these rows. For one, run pg_dump --table on the partition now.
    drop table ${name};
  \\else
    alter table ${table.name} attach partition ${name} ${bounds};
  \\endif
\\else
  \\echo This partition holds rows that a purge would keep, so it stays.
\\endif`;
}
