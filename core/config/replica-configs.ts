import { eq, gt, lt, or, sql } from 'drizzle-orm';
import type { ConfigState, ReplicaConfig } from '@/contract/api/config';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { replicaConfigs } from '@/db/schema/replicas';

const storeClock = sql`clock_timestamp()`;

/** Tells the others what this replica runs. Returns how often it has been asked to reload. */
export async function publishState(
  { store, replica: id }: Context,
  state: ConfigState,
  answered: number,
): Promise<number> {
  const set = { state, answered, seenAt: storeClock };
  const [row] = await store
    .insert(replicaConfigs)
    .values({ id, asked: answered, ...set })
    .onConflictDoUpdate({ target: replicaConfigs.id, set })
    .returning({ asked: replicaConfigs.asked });
  return row?.asked ?? answered;
}

/** Removes this replica's row, and those of replicas that died long ago. */
export async function withdrawState({ store, replica }: Context): Promise<void> {
  const isOld = lt(replicaConfigs.seenAt, sql`${storeClock} - interval '1 day'`);
  await store.delete(replicaConfigs).where(or(eq(replicaConfigs.id, replica), isOld));
}

/** Those that have been heard from lately. */
export async function readReplicaConfigs({ store, config, replica }: Context): Promise<ReplicaConfig[]> {
  const liveMs = Math.max(config.takeoverAfter, 5 * second);
  const isLive = gt(replicaConfigs.seenAt, sql`${storeClock} - ${liveMs}::float8 * interval '1 millisecond'`);
  const rows = await store
    .select()
    .from(replicaConfigs)
    .where(or(isLive, eq(replicaConfigs.id, replica)));
  return rows
    .map(({ id, state, asked, answered }) => ({ id, ...state, reloading: asked > answered }))
    .sort((a, b) => a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
}
