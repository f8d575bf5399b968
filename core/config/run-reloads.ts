import type { ConfigState, Reload } from '@/contract/api/config';
import { storeFailureMessages } from '@/contract/api/store';
import type { Config } from '@/contract/config/config';
import { second } from '@/contract/duration';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import { keyedHash } from '@/core/audit/chain';
import { recordAudit } from '@/core/audit/record-audit';
import { recordConfigChanges, settingHashesOf } from '@/core/audit/record-config-changes';
import { type Context, inTransaction } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { repeat } from '@/core/repeat';
import { storeFailureOf } from '@/db/store-failure';
import { applyConfig } from './apply-config';
import { noConfigFile } from './reload-config';
import { publishState, withdrawState } from './replica-configs';

/** The files from which a process has its config. */
export interface ConfigFiles {
  name: string;
  watching: boolean;
  load(): Config;
  /** What has called for a reload since the last `load`. Ask twice a second. */
  trigger(): Reload['trigger'] | undefined;
}

const mostProblemLines = 20;
const retryMs = 10 * second;

function versionOf(context: Context): string {
  const hashes = [...settingHashesOf(context).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  return keyedHash(context.secret, 'config version', hashes).slice(0, 8);
}

function problemOf({ log }: Context, error: unknown): string {
  const failure = storeFailureOf(error);
  if (failure) return storeFailureMessages[failure];
  if (!isConsoleError(error)) {
    log.error({ error: loggableError(error) }, 'Reading the config failed');
    return "The console failed while reading it. The console's log has the cause.";
  }
  const lines = error.message.split('\n');
  const more = lines.splice(mostProblemLines).length;
  if (more > 0)
    lines.push(`And ${countOf(more, 'more problem')}. \`outbox-console config check\` lists all.`);
  return lines.join('\n');
}

function recordReload(outer: Context, replica: string, version: string, reload: Reload): Promise<void> {
  const { trigger, changes, problem } = reload;
  return inTransaction(outer, async (context) => {
    if (changes) await recordConfigChanges(context);
    await recordAudit(context, {
      action: changes ? 'config.reloaded' : 'config.reloadRefused',
      reason: problem,
      detail: { replica, trigger, version, changes: changes ?? undefined },
    });
  });
}

/**
 * Announces this replica's config, and returns the loop that reloads it: on a request through the store, and when
 * its files call for it. `name` is what people know the replica by.
 */
export async function prepareReloads(
  outer: Context,
  name: string,
  files?: ConfigFiles,
): Promise<(context: Context, signal: AbortSignal) => Promise<void>> {
  let state: ConfigState = {
    name,
    file: files?.name ?? null,
    watching: files?.watching ?? false,
    version: versionOf(outer),
    loadedAt: outer.now().toISOString(),
    lastReload: null,
  };
  let answered = 0;
  let asked = await publishState(outer, state, answered);
  let retryAt = Infinity;
  /** These wait here while the store cannot be written. */
  const unaudited: { version: string; reload: Reload }[] = [];

  async function reload(context: Context, trigger: Reload['trigger'], isRetry: boolean): Promise<void> {
    const at = context.now().toISOString();
    let lastReload: Reload;
    retryAt = Infinity;
    try {
      if (!files) throw new ConsoleError('not-supported', noConfigFile);
      const changes = await applyConfig(context, files.load());
      lastReload = { at, trigger, changes, problem: null };
      state = { ...state, version: versionOf(context), loadedAt: at, lastReload };
      context.log.info({ trigger, version: state.version, changes }, 'The config was reloaded');
    } catch (error) {
      const problem = problemOf(context, error);
      // A store that is down, or a schema that is still missing, is mended without a change of the files.
      const isInFiles = isConsoleError(error) && error.code === 'invalid-input';
      if (state.watching && !isInFiles) retryAt = Date.now() + retryMs;
      if (isRetry && problem === state.lastReload?.problem) return;
      lastReload = { at, trigger, changes: null, problem };
      state = { ...state, lastReload };
      context.log.error({ trigger, problem }, 'The config was refused, and the earlier one keeps running');
    }
    unaudited.push({ version: state.version, reload: lastReload });
  }

  async function step(context: Context): Promise<void> {
    const requests = asked;
    const trigger = requests > answered ? 'request' : files?.trigger();
    if (trigger || Date.now() >= retryAt) await reload(context, trigger ?? 'watch', !trigger);
    try {
      for (const { version, reload } of [...unaudited]) {
        await recordReload(context, name, version, reload);
        unaudited.shift();
      }
    } finally {
      answered = requests;
    }
  }

  return async (context, signal) => {
    // Two loops, so that a replica which is slow to reload is not taken for dead.
    await Promise.all([
      repeat(context, second / 2, signal, () => step(context)),
      repeat(
        context,
        second,
        signal,
        async () => void (asked = await publishState(context, state, answered)),
      ),
    ]);
    // If the store is down, the row goes stale by itself.
    await withdrawState(context).catch(() => undefined);
  };
}
