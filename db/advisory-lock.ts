import { sql } from 'drizzle-orm';
import type { Store } from './store';

/** Until the transaction ends, for a rule that spans rows which may not exist yet. */
export async function lockName(store: Store, name: string): Promise<void> {
  await store.execute(sql`select pg_advisory_xact_lock(hashtextextended(${name}::text, 0))`);
}

/** Many can hold it at once, and it waits only for `lockName`. */
export async function lockNameShared(store: Store, name: string): Promise<void> {
  await store.execute(sql`select pg_advisory_xact_lock_shared(hashtextextended(${name}::text, 0))`);
}
