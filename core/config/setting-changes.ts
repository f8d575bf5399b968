import type { ConfigChanges } from '@/contract/api/config';
import type { Config } from '@/contract/config/config';
import { changedSettings, type SettingHashes, topId } from '@/core/audit/record-config-changes';

/** The store's sessions, cookies, the audit chain and the loops' timers are set up with these. */
export const needRestart = ['store', 'secret', 'publicUrl', 'takeoverAfter'] satisfies (keyof Config)[];

export function changesBetween(before: SettingHashes, after: SettingHashes): ConfigChanges {
  const changes: ConfigChanges = { added: [], removed: [], renamed: [], changed: [], settings: [] };
  for (const [id, { name }] of before) if (!after.has(id)) changes.removed.push(name);
  for (const [id, { name, hashes }] of after) {
    const earlier = before.get(id);
    if (!earlier) {
      if (id !== topId) changes.added.push(name);
      continue;
    }
    if (earlier.name !== name) changes.renamed.push({ from: earlier.name, to: name });
    const settings = changedSettings(earlier.hashes, hashes).filter((setting) => setting !== 'renamedFrom');
    if (id === topId) changes.settings = settings;
    else if (settings.length > 0) changes.changed.push({ source: name, settings });
  }
  return changes;
}
