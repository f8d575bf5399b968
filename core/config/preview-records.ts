import type { Config } from '@/contract/config/config';
import type { Context } from '@/core/context';
import { assignIds } from '@/core/sources/register-sources';
import type { SourceRecords } from '@/core/sources/registry';
import { type KnownSource, refuseJoining, renamesIn, sourceToRename } from '@/core/sources/rename-sources';
import { sources } from '@/db/schema/sources';

async function afterRenames(context: Pick<Context, 'store'>, config: Config): Promise<KnownSource[]> {
  let known = await context.store.select().from(sources);
  for (const { from, to } of renamesIn(config)) {
    const source = sourceToRename(known, config, from, to);
    if (!source) continue;
    const present = known.find(({ name }) => name === to);
    if (present) await refuseJoining(context, present, from);
    const isRenamed = ({ id, groupId, name }: KnownSource): boolean =>
      id === source.id || (groupId === source.id && name.startsWith(`${source.name}.`));
    known = known.map((one) => {
      if (one === present) return { ...one, name: `${to} (replaced)` };
      if (!isRenamed(one)) return one;
      const name = to + one.name.slice(source.name.length);
      return { ...one, name, formerNames: [...one.formerNames, one.name] };
    });
  }
  return known;
}

/** What the store would know of the sources under this config. Nothing is written. */
export async function previewRecords(
  context: Pick<Context, 'store'>,
  config: Config,
): Promise<SourceRecords> {
  const known = await afterRenames(context, config);
  return {
    idsOf: async (names) => assignIds(known, names).ids,
    async membersOf(group) {
      const id = assignIds(known, [group]).ids.get(group);
      return known.flatMap(({ groupId, member }) => (groupId === id && member !== null ? [member] : []));
    },
    setMembers: async () => undefined,
  };
}
