import { and, eq, lt, or, sql } from 'drizzle-orm';
import { leases } from '@/db/schema/leases';
import type { Context } from './context';

/**
 * Takes or renews a lease, by the store's clock. Inside a transaction it also locks the lease, so that what the
 * transaction writes commits before anyone can take over.
 */
export async function holdLease(context: Context, name: string): Promise<boolean> {
  return (await holdLeases(context, [name])).has(name);
}

/** The same for many, in one statement. Returns those that this replica now holds. */
export async function holdLeases({ store, replica, config }: Context, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const expiresAt = sql`clock_timestamp() + ${config.takeoverAfter}::float8 * interval '1 millisecond'`;
  const held = await store
    .insert(leases)
    // In one order on every replica, or two of them could deadlock.
    .values(names.toSorted().map((name) => ({ name, holder: replica, expiresAt })))
    .onConflictDoUpdate({
      target: leases.name,
      set: { holder: replica, expiresAt },
      setWhere: or(eq(leases.holder, replica), lt(leases.expiresAt, sql`clock_timestamp()`)),
    })
    .returning({ name: leases.name });
  return new Set(held.map(({ name }) => name));
}

/** Gives up one lease, or all that this replica holds, so that another need not wait for them to lapse. */
export async function releaseLeases({ store, replica }: Context, name?: string): Promise<void> {
  await store
    .delete(leases)
    .where(and(eq(leases.holder, replica), name === undefined ? undefined : eq(leases.name, name)));
}
