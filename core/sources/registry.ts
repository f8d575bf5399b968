import { isDeepStrictEqual } from 'node:util';
import type { Config } from '@/contract/config/config';
import type { SourceSettings } from '@/contract/config/source';
import type { SourceId } from '@/db/schema/sources';
import type { Servers } from '@/outbox/server';
import { findMembers, type FoundMembers, type MemberPlace } from './find-members';
import type { Group, Source } from './source';

/** Owns the sources of a process, and through their servers their connections. */
export interface Registry {
  /** By name, in the config's order, with a group's members in its place. Both maps are changed in place. */
  sources: ReadonlyMap<string, Source>;
  groups: ReadonlyMap<string, Group>;
  /**
   * Makes these the sources. One whose settings are the same as before keeps its connections.
   * `atSwap` runs in the instant in which the maps change.
   */
  replace(configured: Config['sources'], atSwap?: () => void): Promise<void>;
  /** Looks for members that have come or gone. */
  refresh(): Promise<void>;
  /** What is wrong with the `members` of these sources, such as a pattern that matches nothing. It changes nothing. */
  check(configured: Config['sources']): Promise<string[]>;
  close(): Promise<void>;
}

/** What the store knows of sources. */
export interface SourceRecords {
  /** By name. */
  idsOf(names: string[]): Promise<Map<string, SourceId>>;
  /** The names within the group. */
  membersOf(group: string): Promise<string[]>;
  setMembers(group: Group): Promise<void>;
}

export function openRegistry(servers: Servers, records: SourceRecords): Registry {
  const sources = new Map<string, Source>();
  const groups = new Map<string, Group>();
  let current: Config['sources'] = {};
  let turn: Promise<unknown> = Promise.resolve();

  function open(
    id: SourceId,
    name: string,
    settings: SourceSettings,
    within?: Pick<Source, 'group' | 'member'>,
  ): Source {
    const before = sources.get(name);
    if (before?.id === id && before.group === within?.group && isDeepStrictEqual(before.settings, settings))
      return before;
    const server = servers.at(settings.url);
    return { id, name, settings, server, outbox: server.openOutbox(settings), ...within };
  }

  function settingsOf(group: SourceSettings, { url, schema, member }: MemberPlace): SourceSettings {
    const { members = {}, renamedFrom: _renamedFrom, underEarlierPresets: _earlier, ...shared } = group;
    // Without the shards' URLs, so that a member's settings stay the same when another shard moves.
    const urls = members.urls && Object.fromEntries(Object.keys(members.urls).map((shard) => [shard, '']));
    const settings = { ...shared, url, membership: { member, members: { ...members, urls } } };
    return schema === undefined ? settings : servers.at(url).settingsInSchema(settings, schema);
  }

  async function findAll(configured: Config['sources']): Promise<Map<string, FoundMembers>> {
    const found = Object.entries(configured)
      .filter(([, { members }]) => members)
      .map(
        async ([name, settings]) =>
          [name, await findMembers(servers, settings, await records.membersOf(name))] as const,
      );
    return new Map(await Promise.all(found));
  }

  async function replace(configured: Config['sources'], atSwap?: () => void): Promise<void> {
    const found = await findAll(configured);
    const memberNames = [...found].flatMap(([name, { places }]) =>
      places.map(({ member }) => `${name}.${member}`),
    );
    const ids = await records.idsOf([...new Set([...Object.keys(configured), ...memberNames])]);
    const idOf = (name: string): SourceId => {
      const id = ids.get(name);
      if (id === undefined) throw new Error(`The source ${name} has no id.`);
      return id;
    };

    const next = new Map<string, Source>();
    const nextGroups: Group[] = [];
    for (const [name, settings] of Object.entries(configured)) {
      const { places, mistakes = [], failures = [] } = found.get(name) ?? {};
      if (!places) {
        next.set(name, open(idOf(name), name, settings));
        continue;
      }
      const before = groups.get(name);
      const isSame = isDeepStrictEqual(before?.settings, settings);
      const group: Group = {
        id: idOf(name),
        name,
        settings: before && isSame ? before.settings : settings,
        members: [],
        problems: [...mistakes, ...failures],
      };
      for (const place of places) {
        const { member } = place;
        const fullName = `${name}.${member}`;
        if (next.has(fullName)) {
          group.problems.push(`${fullName} is a member of another group too. Rename one of the groups.`);
          continue;
        }
        const kept = isSame && sources.get(fullName)?.group === name ? sources.get(fullName) : undefined;
        const source =
          kept ?? open(idOf(fullName), fullName, settingsOf(settings, place), { group: name, member });
        group.members.push(source);
        next.set(fullName, source);
      }
      await records.setMembers(group);
      nextGroups.push(group);
    }

    const dropped = [...sources.values()].filter((source) => next.get(source.name) !== source);
    sources.clear();
    for (const source of next.values()) sources.set(source.name, source);
    groups.clear();
    for (const group of nextGroups) groups.set(group.name, group);
    current = configured;
    atSwap?.();
    await Promise.all(dropped.map(({ outbox }) => outbox.close()));
  }

  /** One at a time, so that a slow refresh cannot bring back the sources that a reload has replaced. */
  function inTurn(work: () => Promise<void>): Promise<void> {
    const done = turn.then(work);
    turn = done.catch(() => undefined);
    return done;
  }

  return {
    sources,
    groups,
    replace: (configured, atSwap) => inTurn(() => replace(configured, atSwap)),
    refresh: () => inTurn(async () => (groups.size > 0 ? replace(current) : undefined)),
    check: async (configured) =>
      [...(await findAll(configured))].flatMap(([name, { mistakes }]) =>
        mistakes.map((mistake) => `sources.${name}.members: ${mistake}`),
      ),
    close: () => servers.close(),
  };
}
