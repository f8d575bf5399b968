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
    const isUnknown = (name: string): boolean => Object.hasOwn(configured, name) && !ids.has(name);
    // A config that has a source's former name, and not its present one, is from before the rename.
    for (const { id, name, formerNames } of known) {
      const former = Object.hasOwn(configured, name) ? undefined : formerNames.findLast(isUnknown);
      if (former !== undefined) ids.set(former, id);
    }
    const taken = new Set<string>(ids.values());
    const added = Object.keys(configured)
      .filter(isUnknown)
      .map((name) => ({ name, id: (taken.has(name) ? `${name} ${crypto.randomUUID()}` : name) as SourceId }));
    if (added.length > 0) await store.insert(sources).values(added);
    return new Map([...ids, ...added.map(({ name, id }) => [name, id] as const)]);
  });
}
