import { second } from '@/contract/duration';
import { runAlerts } from '@/core/alerts/run-alerts';
import { logAudit } from '@/core/audit/log-audit';
import { runAutoReplay } from '@/core/auto-replay/run-auto-replay';
import { asSystem, type Context } from '@/core/context';
import { runMerges } from '@/core/health/groups/run-merges';
import { runSamplers } from '@/core/health/run-samplers';
import { releaseLeases } from '@/core/leases';
import { runOperations } from '@/core/operations/runner/run-operations';
import { runReconciliation } from '@/core/reconciliation/run-reconciliation';
import { runRetention } from '@/core/retention/run-retention';
import { watchStore } from '@/core/store/watch-store';
import { within } from '@/core/within';
import { watchMembers } from '@/core/sources/groups';
import { runFindingPeriods } from '@/core/post-mortem/finding-periods';

type Loop = (context: Context, signal: AbortSignal) => Promise<void>;

/** Each loop runs until its signal fires, and then finishes its current work. */
const loops: Record<string, Loop> = {
  members: watchMembers,
  sampler: runSamplers,
  merges: runMerges,
  runner: runOperations,
  retention: runRetention,
  autoReplay: runAutoReplay,
  reconciliation: runReconciliation,
  alerts: runAlerts,
  findings: runFindingPeriods,
  audit: logAudit,
  store: watchStore,
};

/** How long the loops have to finish their work, once they are told to stop. */
const finishMs = 20 * second;
const releaseMs = 3 * second;

/** Returns the function that stops them. */
export function startBackground(context: Context, reload: Loop): () => Promise<void> {
  const stopping = new AbortController();
  const running = Object.entries({ ...loops, reload }).map(([part, loop]) =>
    loop({ ...asSystem(context, part), log: context.log.child({ part }) }, stopping.signal),
  );
  return async () => {
    stopping.abort();
    if (!(await within(finishMs, Promise.all(running)))) {
      // This is as safe as a crash: whoever takes over settles a batch that is left unconfirmed.
      return context.log.warn('Stopping with work unfinished, because a database does not answer');
    }
    // If the store is down, the leases expire by themselves.
    await within(releaseMs, releaseLeases(context)).catch(() => undefined);
  };
}
