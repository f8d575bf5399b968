import { setTimeout as sleep } from 'node:timers/promises';
import type postgres from 'postgres';

/** A running replica of any release renews some lease about once a second. */
const longestSilenceMs = 10_000;

async function lastLeaseEnd(session: postgres.TransactionSql): Promise<number | null> {
  const [last] = await session<{ at: number | null }[]>`
    select extract(epoch from max(expires_at))::float8 as at from leases where expires_at > clock_timestamp()`;
  return last?.at ?? null;
}

/**
 * Call before migrating a store that has been in use. A replica of an older release would go on with tables that have
 * changed under it, and past rules that it does not know. One that was killed leaves its leases too, but renews none.
 */
export async function refuseIfOlderReplicasRun(session: postgres.TransactionSql): Promise<void> {
  const first = await lastLeaseEnd(session);
  if (first === null) return;
  for (const until = Date.now() + longestSilenceMs; Date.now() < until; await sleep(250)) {
    const last = await lastLeaseEnd(session);
    if (last === null) return;
    if (last > first)
      throw new Error(
        'an older release of outbox-console is still running on it. Stop all its replicas, and then start this one',
      );
  }
}
