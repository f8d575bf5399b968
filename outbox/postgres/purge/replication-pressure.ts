import { sql } from 'drizzle-orm';
import type { Transaction } from '@/outbox/postgres/connection';

export interface ReplicationPressure {
  /** Null with no standby, or where the role lacks pg_monitor. */
  standby: { name: string; lagSeconds: number } | null;
  slot: { name: string; retainedBytes: number } | null;
}

/** The standby that is furthest behind, and the slot that keeps the most WAL. A purge adds to both. */
export async function readReplicationPressure(transaction: Transaction): Promise<ReplicationPressure> {
  const [pressure] = await transaction.rows<ReplicationPressure>(sql`
    select
      (select json_build_object('name', application_name, 'lagSeconds', extract(epoch from replay_lag))
         from pg_stat_replication where replay_lag is not null and replay_lsn < pg_current_wal_flush_lsn()
        order by replay_lag desc limit 1) as standby,
      (select json_build_object('name', slot_name, 'retainedBytes', pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn))
         from pg_replication_slots where restart_lsn is not null order by restart_lsn limit 1) as slot`);
  return pressure ?? { standby: null, slot: null };
}
