import { type SQL, sql } from 'drizzle-orm';
import type { Mapping } from '@/outbox/postgres/mapping';
import { jsonObject, jsonRows, type Probe } from './probe';
import { secondsSince } from './row-sets';
import { allScopes, withPartitions } from './storage-probe';

const backendColumns = sql`a.pid, a.usename as "user", nullif(a.application_name, '') as application, a.state,
  ${secondsSince(sql`a.xact_start`)} as seconds`;

// A session that waits for a row is listed as waiting for a transaction. Its lock on the table shows that the row is ours.
const lockHolders = sql`
  with _oc_locks as materialized (select * from pg_locks where pid <> pg_backend_pid()),
  _oc_here as (
    select pid, virtualtransaction, array_agg(distinct mode) filter (where granted) as modes from _oc_locks
     where relation in (select oid from _oc_tables)
       and database = (select oid from pg_database where datname = current_database())
     group by 1, 2),
  _oc_waits as materialized (
    select pid, pg_blocking_pids(pid) as blockers from _oc_here
     where pid in (select pid from _oc_locks where not granted) limit 50)
  select ${backendColumns}, h.virtualtransaction as transaction, h.modes,
         (select count(*) from _oc_waits where h.pid = any(blockers)) as waiters,
         h.pid in (select pid from _oc_waits) as waits
    from _oc_here h join pg_stat_activity a on a.pid = h.pid
   where h.modes is not null order by waiters desc, seconds desc nulls last limit 20`;

const horizonHolder = sql`
  select holder from (
    select to_json(b) as holder, greatest(age(backend_xmin), age(backend_xid)) as age, a.xact_start as since
      from pg_stat_activity a,
           lateral (select 'backend' as kind, concat(backend_xmin, '/', backend_xid) as xmin, ${backendColumns}) b
     where a.pid <> pg_backend_pid() and coalesce(a.datname = current_database(), true)
       and a.pid not in (select pid from pg_stat_progress_vacuum)
    union all
    select json_build_object('kind', 'prepared', 'xmin', transaction::text, 'name', gid, 'seconds', ${secondsSince(sql`prepared`)}),
           age(transaction), prepared
      from pg_prepared_xacts where database = current_database()
    union all
    select json_build_object('kind', 'slot', 'xmin', xmin::text, 'name', slot_name, 'seconds', null), age(xmin), null
      from pg_replication_slots
  ) _oc_holders where age is not null order by age desc, since limit 1`;

/** A TOAST table without the setting takes that of its table. */
const autovacuumOf = (options: SQL): SQL =>
  sql`(select option_value::boolean from pg_options_to_table(${options}) where option_name = 'autovacuum_enabled')`;

// Each table and its TOAST table are vacuumed apart. A large one must not hide a smaller one that is mostly dead.
const mostDeadTuples = ({ settings }: Mapping): SQL => sql`
  select to_json(_oc_tuples) from (
    select t.oid::regclass::text as "table", r.oid <> t.oid as "isToast",
           pg_stat_get_dead_tuples(r.oid) as dead, pg_stat_get_live_tuples(r.oid) as live,
           current_setting('autovacuum')::boolean
             and coalesce(${autovacuumOf(sql`r.reloptions`)}, ${autovacuumOf(sql`t.reloptions`)}, true) as autovacuum,
           ${secondsSince(sql`greatest(pg_stat_get_last_vacuum_time(r.oid), pg_stat_get_last_autovacuum_time(r.oid))`)} as "vacuumedSecondsAgo"
      from _oc_tables t join pg_class r on r.oid = any(array[t.oid, t.reltoastrelid]) where t.relkind = 'r') _oc_tuples
   order by dead >= greatest(${settings.thresholds.deadTuples}::bigint, live / 2) desc, dead desc, "isToast" limit 1`;

function slotsOf({ settings: { relay } }: Mapping): SQL | undefined {
  if (relay.reads !== 'wal') return undefined;
  const end = sql`case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end`;
  return sql`
    select slot_name as name, active, confirmed_flush_lsn::text as position,
           case when wal_status is distinct from 'lost' then greatest(pg_wal_lsn_diff(${end}, confirmed_flush_lsn), 0) end as "lagBytes",
           pg_wal_lsn_diff(${end}, restart_lsn) as "retainedBytes"
      from pg_replication_slots
     where slot_type = 'logical' and ${relay.slot ? sql`slot_name = ${relay.slot}::text` : sql`database = current_database()`}
     order by "lagBytes" desc limit 20`;
}

/** Reads the server's own views and takes no lock on the table, so it answers while everything else is blocked. */
export const activityProbe: Probe = {
  reads: [],
  query: ({ mapping }) => sql`(
    with _oc_tables as (
      select oid, relkind, reloptions, reltoastrelid from pg_class where oid = any(array(${withPartitions(allScopes(mapping))})))
    select ${jsonObject({
      role: sql`quote_ident(current_user)`,
      inserted: sql`select sum(pg_stat_get_tuples_inserted(oid)) from _oc_tables
        where relkind = 'r' and oid in (${withPartitions([mapping.main])})`,
      tuples: mostDeadTuples(mapping),
      locks: jsonRows(lockHolders),
      horizon: horizonHolder,
      slots: jsonRows(slotsOf(mapping)),
    })})`,
};
