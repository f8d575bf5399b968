import type { ConfigChanges } from '@/contract/api/config';
import type { Config } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { settingHashesOf } from '@/core/audit/record-config-changes';
import type { Context } from '@/core/context';
import { renameSources } from '@/core/sources/rename-sources';
import { changesBetween, needRestart } from './setting-changes';

/** Every copy of the context holds this one object, in Next as in the launcher, so it is changed in place. */
function overwrite(config: Config, next: Config): void {
  for (const name of Object.keys(config)) if (!(name in next)) Reflect.deleteProperty(config, name);
  Object.assign(config, next);
}

/** Makes this the running config of the process, whole or not at all. */
export async function applyConfig(context: Context, next: Config): Promise<ConfigChanges> {
  const { config, registry } = context;
  const fixed = needRestart.filter((name) => config[name] !== next[name]);
  if (fixed.length > 0)
    throw new ConsoleError(
      'invalid-input',
      fixed
        .map((name) => `${name}: a change takes a restart. Restart the console, or change it back.`)
        .join('\n'),
    );
  const mistakes = await registry.check(next.sources);
  if (mistakes.length > 0) throw new ConsoleError('conflict', mistakes.join('\n'));

  const before = settingHashesOf(context);
  await renameSources({ ...context, config: next });
  await registry.replace(next.sources, () => overwrite(config, next));
  return changesBetween(before, settingHashesOf(context));
}
