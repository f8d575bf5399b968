import { eq } from 'drizzle-orm';
import type { MemberHealth } from '@/contract/health';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import type { Group } from '@/core/sources/source';
import { healthReadings } from '@/db/schema/health';

/** The group, with the members first that last had most rows in this state, in case time does not last for all. */
export async function likeliestFirst(
  { store }: Context,
  group: Group,
  state: State | undefined,
): Promise<Group> {
  if (state === undefined || state === 'sent' || state === 'discarded') return group;
  const [stored] = await store
    .select({ members: healthReadings.memory })
    .from(healthReadings)
    .where(eq(healthReadings.sourceId, group.id));
  // Before it became a group, the source had a sampler's state here.
  const members = Array.isArray(stored?.members) ? (stored.members as MemberHealth[]) : [];
  const rows = new Map(
    members.map(({ name, dead, backlog }) => [name, (state === 'dead' ? dead : backlog).value ?? 0]),
  );
  return {
    ...group,
    members: group.members.toSorted((a, b) => (rows.get(b.name) ?? 0) - (rows.get(a.name) ?? 0)),
  };
}
