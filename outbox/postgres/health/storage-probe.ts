import { type SQL, sql } from 'drizzle-orm';
import { keyColumns } from '@/outbox/postgres/keys';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import { partitionsAheadOf } from '@/outbox/postgres/partitions/partitions-ahead';
import { jsonObject, type Probe } from './probe';
import { secondsSince } from './row-sets';

/** The oids of these tables and their partitions. Unlike `pg_partition_tree` it takes no lock. */
export function withPartitions(scopes: Scope[]): SQL {
  const oids = [...new Set(scopes.map(({ table }) => table.oid))].join(', ');
  return sql`with recursive _oc_tree (oid) as (
      select unnest(array[${sql.raw(oids)}]::oid[])
      union select inhrelid from pg_inherits join _oc_tree on inhparent = _oc_tree.oid)
    select oid from _oc_tree`;
}

export const allScopes = ({ main, states }: Mapping): Scope[] => [main, ...Object.values(states)];

function oldestSent({ states: { sent } }: Mapping): SQL | undefined {
  const time = sent?.columns.finishedAt ?? sent?.columns.createdAt;
  if (!sent || !time) return undefined;
  return sql`select ${secondsSince(sql`min(_oc_at)`)} from (
      select ${time.toInstant()} as _oc_at, ${sent.predicate} as _oc_is_sent from ${sent.table.sql}
      ${sent.table.keyIsUnique ? sql`order by ${keyColumns(sent.table)}` : sql``} limit 500) _oc_first
    where _oc_is_sent`;
}

/** A value that is stored apart from its row is cut into chunks, four to a page. */
const toastChunkBytes = 2048;
const rowHeaderBytes = 28;

/**
 * The bytes of a table or its TOAST table, with their indexes, that no live row needs. It is the share of the dead
 * tuples or, once a vacuum has counted the live ones, all but what those take.
 */
function unusedBytes(oid: SQL, rowBytes: SQL): SQL {
  const [dead, heap] = [sql`pg_stat_get_dead_tuples(r.oid)::float8`, sql`nullif(pg_relation_size(r.oid), 0)`];
  // The counters start from nothing after a crash, while the planner's estimate survives.
  const live = sql`greatest(pg_stat_get_live_tuples(r.oid), r.reltuples - ${dead})::float8`;
  const isCounted = sql`coalesce(pg_stat_get_last_vacuum_time(r.oid), pg_stat_get_last_autovacuum_time(r.oid)) is not null`;
  return sql`coalesce((
    select (${heap} + pg_indexes_size(r.oid))
           * greatest(${dead} / nullif(${dead} + ${live}, 0), case when ${isCounted} then 1 - ${live} * ${rowBytes} / ${heap} end, 0)
      from pg_class r where r.oid = ${oid}), 0)`;
}

/** The table or partition with the most space to give back. */
function mostBloated(mapping: Mapping): SQL {
  // Null unless the statistics cover every column.
  const rowBytes = sql`(
    select sum(s.avg_width * (1 - s.null_frac)) + ${sql.raw(String(rowHeaderBytes))} from pg_stats s
     where s.schemaname = n.nspname and s.tablename = c.relname and not s.inherited
    having count(*) = (select count(*) from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped))`;
  return sql`select to_json(_oc_bloat) from (
    select "table", bytes, round(heap + toast) as "unusedBytes", round(toast) as "unusedToastBytes" from (
      select c.oid::regclass::text as "table", pg_total_relation_size(c.oid) as bytes, ${unusedBytes(sql`c.oid`, rowBytes)} as heap,
             ${unusedBytes(sql`c.reltoastrelid`, sql.raw(String(toastChunkBytes)))} as toast
        from pg_class c join pg_namespace n on n.oid = c.relnamespace
       where c.relkind = 'r' and c.oid = any(array(${withPartitions(allScopes(mapping))})) offset 0) _oc_sizes
     order by heap + toast desc limit 1) _oc_bloat`;
}

export const storageProbe: Probe = {
  reads: [],
  query: ({ mapping }) =>
    jsonObject({
      bytes: sql`select sum(pg_total_relation_size(oid)) from pg_class
        where relkind in ('r', 'm') and oid = any(array(${withPartitions(allScopes(mapping))}))`,
      oldestSentSeconds: oldestSent(mapping),
      bloat: mostBloated(mapping),
      partitionsAhead:
        mapping.main.table.kind === 'partitioned' ? partitionsAheadOf(mapping.main.table) : undefined,
    }),
};
