import { sql } from 'drizzle-orm';
import type { ReplicationLag } from '@/outbox/changes';
import type { Transaction } from '@/outbox/postgres/connection';
import { isScheduled, type Mapping } from '@/outbox/postgres/mapping';
import { allOf, isNotTrue } from '@/outbox/postgres/sql';

/** The standby that is furthest behind, and the slot that keeps the most WAL. A purge adds to both. */
export async function readReplicationLag(transaction: Transaction): Promise<ReplicationLag> {
  const [lag] = await transaction.rows<ReplicationLag>(sql`
    select
      (select json_build_object('name', application_name, 'lagSeconds', extract(epoch from replay_lag))
         from pg_stat_replication where replay_lag is not null and replay_lsn < pg_current_wal_flush_lsn()
        order by replay_lag desc limit 1) as standby,
      (select json_build_object('name', slot_name, 'retainedBytes', pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn))
         from pg_replication_slots where restart_lsn is not null order by restart_lsn limit 1) as slot`);
  return lag ?? { standby: null, slot: null };
}

/** The backlog, counted no further than `most`. */
export async function countBacklog(
  transaction: Transaction,
  { states }: Mapping,
  most: number,
): Promise<number> {
  let backlog = 0;
  for (const scope of [states.pending, states.inFlight].filter((scope) => scope !== undefined)) {
    const scheduled = scope.state === 'pending' ? isScheduled(scope.columns) : undefined;
    const [row] = await transaction.rows<{ count: number }>(sql`
      select count(*)::int as count
      from (select from ${scope.table.sql} where ${allOf(scope.predicate, scheduled && isNotTrue(scheduled))} limit ${most}) _oc_backlog`);
    backlog += row?.count ?? 0;
  }
  return backlog;
}
