import { sql } from 'drizzle-orm';
import type { Store } from './store';

/** Until the transaction ends, for a rule that spans rows which may not exist yet. */
export async function lockName(store: Store, name: string): Promise<void> {
  await store.execute(sql`select pg_advisory_xact_lock(hashtextextended(${name}::text, 0))`);
}
