import { type SQL, sql } from 'drizzle-orm';
import { keyColumns } from '@/outbox/postgres/keys';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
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

export const storageProbe: Probe = {
  reads: [],
  query: ({ mapping }) =>
    jsonObject({
      bytes: sql`select sum(pg_total_relation_size(oid)) from pg_class
        where relkind in ('r', 'm') and oid = any(array(${withPartitions(allScopes(mapping))}))`,
      oldestSentSeconds: oldestSent(mapping),
    }),
};
