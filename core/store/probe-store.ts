import { sql } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { within } from '@/core/within';

/** A statement that waits this long for its answer, or for a lock on a table, is taken to hang. */
const hangMs = 5 * second;

export interface StoreProbe {
  run(): Promise<void>;
  /** Whether this replica held the probe's lease when it last could write. At most one replica did. */
  isLeader(): boolean;
}

async function waitsForTableLock({ store }: Context): Promise<boolean> {
  const waiting = await store.execute(sql`
    select from pg_stat_activity
     where datname = current_database() and application_name = current_setting('application_name')
       and wait_event_type = 'Lock' and wait_event = 'relation'
       and query_start < now() - ${hangMs}::float8 * interval '1 millisecond'`);
  return waiting.length > 0;
}

/** A failed statement reports itself to the monitor. One that hangs does not, so the probe looks for those. */
export function createStoreProbe(context: Context): StoreProbe {
  const { storeMonitor } = context;
  let isLeader = false;
  // A statement that hangs is waited for again. Sending another each time would use up the pool.
  let reading: Promise<boolean | undefined> | undefined;
  let writing: Promise<boolean> | undefined;

  async function read(): Promise<boolean | undefined> {
    const isLocked = await waitsForTableLock(context).catch(() => undefined);
    reading = undefined;
    return isLocked;
  }

  /** False if it hung, even though it has ended: the driver cancels a statement at last. */
  async function write(): Promise<boolean> {
    const sentAt = Date.now();
    isLeader = await holdLease(context, 'store-probe').catch(() => isLeader);
    writing = undefined;
    return Date.now() - sentAt < hangMs;
  }

  return {
    async run() {
      const sentAt = Date.now();
      const isLocked = await within(hangMs, (reading ??= read()));
      if (isLocked === undefined) return storeMonitor.noteSilence(sentAt);
      storeMonitor.noteStalled(isLocked || !(await within(hangMs, (writing ??= write()))));
    },
    isLeader: () => isLeader,
  };
}
