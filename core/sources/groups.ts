import { second } from '@/contract/duration';
import { type Context, findSource, requireSource } from '@/core/context';
import { repeat, rest } from '@/core/repeat';
import type { SourceId } from '@/db/schema/sources';
import type { Group, Source, SourceOrGroup } from './source';

const refreshMs = 15 * second;

export function requireSourceOrGroup(context: Context, name: string): SourceOrGroup {
  return context.groups.get(name) ?? requireSource(context, name);
}

export function findGroup({ groups }: Context, id: SourceId): Group | undefined {
  return [...groups.values()].find((group) => group.id === id);
}

export function findSourceOrGroup(context: Context, id: SourceId): SourceOrGroup | undefined {
  return findGroup(context, id) ?? findSource(context, id);
}

export function findMember({ sources }: Context, group: Group, member: string): Source | undefined {
  const source = sources.get(`${group.name}.${member}`);
  return source?.group === group.name ? source : undefined;
}

/** In the config's order, each group in place of its members. A member stands alone for a role that lacks its group. */
export function sourcesAndGroups({ sources, groups }: Pick<Context, 'sources' | 'groups'>): SourceOrGroup[] {
  const inOrder = [...sources.values()].map((source) => groups.get(source.group ?? '') ?? source);
  return [...new Set([...inOrder, ...groups.values()])];
}

/** Keeps looking for new schemas, until the signal fires. */
export async function watchMembers(context: Context, signal: AbortSignal): Promise<void> {
  for (const { name, problems } of context.groups.values())
    for (const problem of problems) context.log.error({ source: name }, problem);
  await rest(refreshMs, signal);
  await repeat(context, refreshMs, signal, () => context.registry.refresh());
}
