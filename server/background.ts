import { runAlerts } from '@/core/alerts/run-alerts';
import { logAudit } from '@/core/audit/log-audit';
import { asSystem, type Context } from '@/core/context';
import { runSamplers } from '@/core/health/run-samplers';
import { releaseLeases } from '@/core/leases';
import { runOperations } from '@/core/operations/runner/run-operations';
import { runReconciliation } from '@/core/reconciliation/run-reconciliation';
import { runRetention } from '@/core/retention/run-retention';

/** Each loop runs until its signal fires, and then finishes its current work. */
const loops: Record<string, (context: Context, signal: AbortSignal) => Promise<void>> = {
  sampler: runSamplers,
  runner: runOperations,
  retention: runRetention,
  reconciliation: runReconciliation,
  alerts: runAlerts,
  audit: logAudit,
};

/** Returns the function that stops them. */
export function startBackground(context: Context): () => Promise<void> {
  const stopping = new AbortController();
  const running = Object.entries(loops).map(([part, loop]) =>
    loop({ ...asSystem(context, part), log: context.log.child({ part }) }, stopping.signal),
  );
  return async () => {
    stopping.abort();
    await Promise.all(running);
    // If the store is down, the leases expire by themselves.
    await releaseLeases(context).catch(() => undefined);
  };
}
