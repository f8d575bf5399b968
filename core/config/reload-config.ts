import { setTimeout } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { configEndpoints, type ReplicaConfig } from '@/contract/api/config';
import { second } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { replicaConfigs } from '@/db/schema/replicas';
import { readReplicaConfigs } from './replica-configs';

/** Well within the minute after which proxies give up. */
const waitMs = 20 * second;

export const noConfigFile =
  'This console was not started with a config file, so there is nothing to read again.';

async function awaitAnswers(context: Context): Promise<ReplicaConfig[]> {
  const until = Date.now() + waitMs;
  for (;;) {
    await setTimeout(second / 5);
    const replicas = await readReplicaConfigs(context);
    if (Date.now() > until || replicas.every(({ reloading }) => !reloading)) return replicas;
  }
}

function describeRefusals(refusing: ReplicaConfig[], all: ReplicaConfig[]): string {
  const names = refusing.map(({ name }) => name).join(', ');
  const headline =
    all.length === 1
      ? 'The config was refused, and the earlier one keeps running.'
      : `The config was refused by ${refusing.length} of ${countOf(all.length, 'replica')} (${names}), where the earlier one keeps running.`;
  return [headline, ...new Set(refusing.map(({ lastReload }) => lastReload?.problem))].join('\n');
}

export const reloadConfig = defineAction(configEndpoints.reloadConfig, async (outer) => {
  if ((await readReplicaConfigs(outer)).every(({ file }) => file === null))
    throw new ConsoleError('not-supported', noConfigFile);
  await inTransaction(outer, async (context) => {
    // A replica that is out of touch is asked too, and answers when it is back.
    await context.store.update(replicaConfigs).set({ asked: sql`${replicaConfigs.asked} + 1` });
    await recordAudit(context, { action: 'config.reloadRequested' });
  });
  const replicas = await awaitAnswers(outer);
  const refusing = replicas.filter(({ reloading, lastReload }) => !reloading && lastReload?.problem);
  if (refusing.length > 0) throw new ConsoleError('conflict', describeRefusals(refusing, replicas));
  return { reloaded: replicas.every(({ reloading }) => !reloading), replicas };
});
