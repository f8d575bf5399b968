import { storeFailureEffects, type StoreProblem } from '@/contract/api/store';
import { second } from '@/contract/duration';
import { createDirectNotices } from '@/core/alerts/direct-notices';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { repeat } from '@/core/repeat';
import { within } from '@/core/within';
import type { Notice } from '@/db/schema/alerts';
import { createStoreProbe } from './probe-store';

/** A restart or a failover of the store that is over sooner pages nobody. */
const tellAfterMs = 10 * second;

function firingNotice({ publicUrl, now }: Context, { message }: StoreProblem): Notice {
  return {
    alertId: crypto.randomUUID(),
    status: 'firing',
    kind: 'alert',
    source: 'outbox-console',
    rule: 'store-unavailable',
    severity: 'critical',
    title: 'Outbox Console: its store cannot be written',
    message: `${message} ${storeFailureEffects}`,
    link: `${publicUrl}/runbook#store-unavailable`,
    at: now().toISOString(),
  };
}

/** Probes the store, and tells the receivers, without the store, when its writes fail and when they work again. */
export async function watchStore(context: Context, signal: AbortSignal): Promise<void> {
  const { storeMonitor, log, now } = context;
  const probe = createStoreProbe(context);
  const notices = createDirectNotices(context);
  let logged: StoreProblem | null = null;
  let told: Notice | undefined;
  let claim: Promise<boolean> | undefined;

  /** One replica tells. A store that is only full can still decide which; otherwise it is the probe's last leader. */
  async function isOurTurn({ cause }: StoreProblem): Promise<boolean> {
    if (cause !== 'full') return probe.isLeader();
    claim ??= holdLease(context, 'store-full')
      .catch(() => probe.isLeader())
      .finally(() => (claim = undefined));
    return (await within(second, claim)) ?? false;
  }

  async function report(): Promise<void> {
    const problem = storeMonitor.problem();
    if (problem && problem.cause !== logged?.cause) log.error({ cause: problem.cause }, problem.message);
    if (!problem && logged) log.info('The store can be written again');
    logged = problem;

    if (problem) {
      const hasLasted = now().getTime() - Date.parse(problem.since) >= tellAfterMs;
      if (hasLasted && (await isOurTurn(problem)) && !told)
        notices.add((told = firingNotice(context, problem)));
    } else if (told) {
      const message = "The console's own store can be written again.";
      notices.add({ ...told, status: 'resolved', message, at: now().toISOString() });
      told = undefined;
    }
  }

  await Promise.all([
    repeat(context, second, signal, probe.run),
    repeat(context, second / 2, signal, report),
    notices.run(signal),
  ]);
}
