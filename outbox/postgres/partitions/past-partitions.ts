import { type SQL, sql } from 'drizzle-orm';
import { limits } from '@/contract/limits';
import type { PastPartition } from '@/outbox/partitions';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { triggersOn } from '@/outbox/postgres/side-effects';
import { instantOf } from '@/outbox/postgres/time';
import { timeRangesOf } from './ranges';

export interface ListedPartition extends PastPartition {
  /** DETACH CONCURRENTLY needs PostgreSQL 14, and no default partition. */
  concurrently: boolean;
}

/** A partition can have partitions of its own. */
export const bytesOf = (oid: SQL): SQL =>
  sql`coalesce((select sum(pg_total_relation_size(relid)) from pg_partition_tree(${oid})), pg_total_relation_size(${oid}))::float8`;

/** The column is read through JSON, since PostgreSQL 13 lacks it. */
export const isPendingDetach = (oid: SQL): SQL =>
  sql`exists (select from pg_inherits i where i.inhrelid = ${oid} and to_jsonb(i) @> '{"inhdetachpending": true}')`;

/** The partitions of a table partitioned by time whose whole range lies before the cut-off, oldest first. */
export async function readPastPartitions(
  transaction: Transaction,
  table: Table,
  cutoff: string,
): Promise<ListedPartition[]> {
  if (table.kind !== 'partitioned') return [];
  const listed = await transaction.rows<Omit<ListedPartition, 'attachSql' | 'createSql' | 'dropSql'>>(sql`
    select format('%I.%I', n.nspname, c.relname) as name, c.oid::text as oid, r.bounds,
      ${bytesOf(sql`c.oid`)} as bytes,
      to_json(array(select conname from pg_constraint where conrelid = c.oid and contype = 'c')) as checks,
      not r.has_default and current_setting('server_version_num')::int >= 140000 as concurrently,
      case when not (pg_has_role(c.relowner, 'usage') and pg_has_role(parent.relowner, 'usage'))
          then 'The console''s role does not own it and its table.'
        when not has_schema_privilege(n.oid, 'usage') then 'The console''s role may not use its schema.'
        when c.relkind = 'f' then 'It is a foreign table.'
        when parent.relrowsecurity or c.relrowsecurity then 'Row security may hide some of its rows.'
        when parent.relhasrules then 'A drop would pass over the table''s rules.'
        when exists (select from pg_constraint where contype = 'f' and confrelid in (c.oid, parent.oid))
          then 'A foreign key refers to it.'
        when ${isPendingDetach(sql`c.oid`)} then 'Someone else has begun to detach it.' end as "whyNotDroppable"
    from ${timeRangesOf(table)} r
    join pg_class c on c.oid = r.oid join pg_namespace n on n.oid = c.relnamespace
    join pg_class parent on parent.oid = ${String(table.oid)}::oid
    where r.ends <= ${instantOf(cutoff)} order by r.ends limit ${limits.purgedPartitions}`);
  const onDelete = (await triggersOn(transaction, table)).find(({ events }) => events.includes('delete'));
  return listed.map((partition) => ({
    ...partition,
    whyNotDroppable:
      partition.whyNotDroppable ?? (onDelete ? `A drop would not fire the trigger ${onDelete.name}.` : null),
    dropSql: `ALTER TABLE ${table.name} DETACH PARTITION ${partition.name};\nDROP TABLE ${partition.name};`,
    attachSql: `alter table ${table.name} attach partition ${partition.name} ${partition.bounds};`,
    createSql: `create table ${partition.name} partition of ${table.name} ${partition.bounds};`,
  }));
}
