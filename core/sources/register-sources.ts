import { and, eq, isNotNull, sql } from 'drizzle-orm';
import { textArray } from '@/db/columns';
import { lockName } from '@/db/advisory-lock';
import { type SourceId, sourceIdOf, sources } from '@/db/schema/sources';
import type { Store } from '@/db/store';
import type { SourceRecords } from './registry';
import type { KnownSource } from './rename-sources';
import type { Group } from './source';

/** The id of each source, by name. A source that the store has not seen before gets one, and is among `added`. */
export function assignIds(
  known: KnownSource[],
  names: string[],
): { ids: Map<string, SourceId>; added: { name: string; id: SourceId }[] } {
  const configured = new Set(names);
  const ids = new Map(known.map(({ name, id }) => [name, id]));
  const isUnknown = (name: string): boolean => configured.has(name) && !ids.has(name);
  // A config that has a source's former name, and not its present one, is from before the rename.
  for (const { id, name, formerNames } of known) {
    const former = configured.has(name) ? undefined : formerNames.findLast(isUnknown);
    if (former !== undefined) ids.set(former, id);
  }
  const taken = new Set<string>(ids.values());
  const added = names
    .filter(isUnknown)
    .map((name) => ({ name, id: (taken.has(name) ? `${name} ${crypto.randomUUID()}` : name) as SourceId }));
  return { ids: new Map([...ids, ...added.map(({ name, id }) => [name, id] as const)]), added };
}

function registerSources(outer: Store, names: string[]): Promise<Map<string, SourceId>> {
  return outer.transaction(async (store) => {
    // Replicas that start together must agree on the ids.
    await lockName(store, 'sources');
    const { ids, added } = assignIds(await store.select().from(sources), names);
    if (added.length > 0) await store.insert(sources).values(added);
    return ids;
  });
}

/** A member that has gone keeps its group, so that a role on the group still sees its history. */
async function setMembers(store: Store, { id, members }: Group): Promise<void> {
  const present = sql`unnest(${textArray(members.map((source) => source.id))}, ${textArray(members.map(({ member }) => member ?? null))})`;
  await store.execute(sql`
    with present (id, member) as (select * from ${present}),
    gone as (update ${sources} set member = null
              where group_id = ${id} and member is not null and id not in (select id from present))
    update ${sources} set group_id = ${id}, member = present.member from present
     where sources.id = present.id and (sources.group_id, sources.member) is distinct from (${id}::text, present.member)`);
}

export function storedRecords(store: Store): SourceRecords {
  return {
    idsOf: (names) => registerSources(store, names),
    async membersOf(group) {
      const found = await store
        .select({ member: sources.member })
        .from(sources)
        .where(and(eq(sources.groupId, sourceIdOf(group)), isNotNull(sources.member)));
      return found.flatMap(({ member }) => member ?? []);
    },
    setMembers: (group) => setMembers(store, group),
  };
}

/** For a command that needs no store. */
export const noRecords: SourceRecords = {
  idsOf: async (names) => new Map(names.map((name) => [name, name as SourceId])),
  membersOf: async () => [],
  setMembers: async () => undefined,
};
