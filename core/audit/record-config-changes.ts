import { sql } from 'drizzle-orm';
import { type Context, inTransaction } from '@/core/context';
import { settingHashes } from '@/db/schema/audit';
import { type SourceId, sources } from '@/db/schema/sources';
import { keyedHash } from './chain';
import { recordAudit } from './record-audit';

type Hashes = Record<string, string>;

function hashesOf(secret: string, settings: object): Hashes {
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [name, keyedHash(secret, 'setting', value)]),
  );
}

/** Stands for the settings at the top of the config. */
export const topId = '' as SourceId;

/** A keyed hash of each setting, for the top of the config and for each source or group. */
export type SettingHashes = Map<SourceId, { name: string; hashes: Hashes }>;

export function settingHashesOf({ config, secret, sources, groups }: Context): SettingHashes {
  const { sources: _sources, store: _store, secret: _secret, ...general } = config;
  return new Map([
    [topId, { name: '', hashes: hashesOf(secret, general) }],
    ...[...groups.values(), ...[...sources.values()].filter(({ group }) => !group)].map(
      ({ id, name, settings: { underEarlierPresets: _earlier, ...settings } }) =>
        [id, { name, hashes: hashesOf(secret, settings) }] as const,
    ),
  ]);
}

export function changedSettings(before: Hashes = {}, after: Hashes = {}): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}

/** Audits how the config differs from the one last loaded. It names the settings, never their values. */
export function recordConfigChanges(outer: Context): Promise<void> {
  const current = new Map([...settingHashesOf(outer)].map(([id, { hashes }]) => [id, hashes]));
  return inTransaction(outer, async (context) => {
    await context.store.execute(sql`lock table ${settingHashes} in exclusive mode`);
    const stored = await context.store.delete(settingHashes).returning();
    const previous = new Map(stored.map(({ sourceId, hashes }) => [sourceId, hashes]));
    await context.store
      .insert(settingHashes)
      .values([...current].map(([sourceId, hashes]) => ({ sourceId, hashes })));

    const names = new Map((await context.store.select().from(sources)).map(({ id, name }) => [id, name]));
    for (const id of new Set([...previous.keys(), ...current.keys()])) {
      const [source, before, after] = [names.get(id), previous.get(id), current.get(id)];
      const settings = changedSettings(before, after);
      if (before && after && settings.length > 0) {
        await recordAudit(context, {
          action: 'config.changed',
          source,
          detail: { settings },
        });
      } else if (source && !(before && after)) {
        await recordAudit(context, { action: after ? 'config.sourceAdded' : 'config.sourceRemoved', source });
      }
    }
  });
}
