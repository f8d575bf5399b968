import type { Config } from '@/contract/config/config';
import { lockName } from '@/db/advisory-lock';
import { type SourceId, sources } from '@/db/schema/sources';
import type { Store } from '@/db/store';

/** The id of each source, by name. A source that the store has not seen before gets one. */
export function registerSources(outer: Store, configured: Config['sources']): Promise<Map<string, SourceId>> {
  return outer.transaction(async (store) => {
    // Replicas that start together must agree on the ids.
    await lockName(store, 'sources');
    const known = await store.select().from(sources);
    const ids = new Map(known.map(({ name, id }) => [name, id]));
    const taken = new Set<string>(ids.values());
    const added = Object.keys(configured)
      .filter((name) => !ids.has(name))
      .map((name) => ({ name, id: (taken.has(name) ? `${name} ${crypto.randomUUID()}` : name) as SourceId }));
    if (added.length > 0) await store.insert(sources).values(added);
    return new Map([...ids, ...added.map(({ name, id }) => [name, id] as const)]);
  });
}
