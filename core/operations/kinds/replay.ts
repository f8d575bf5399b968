import { second } from '@/contract/duration';
import type { PreviewWarning } from '@/contract/operation';
import type { State } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { readHealth } from '@/core/health/read-health';
import { arrangeAutoReplay } from '@/core/operations/automatic/arrange-rows';
import type { Step } from '@/core/operations/batches/step';
import { repeatWarnings } from '@/core/operations/dry-run/history-warnings';
import { awaitsCanary, judgeCanary } from '@/core/operations/runner/canary';
import type { Progress } from '@/core/operations/runner/progress';
import { judgeReplayedRows } from '@/core/operations/runner/sample-outcomes';
import { isAutoReplay, sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import { resendFromTable, resendWithArchive } from '@/core/operations/strategies/resend/resend';
import type { Gate, Kind } from './kind';

const duplicateRisks: Partial<Record<State, string>> = {
  sent: 'These rows were delivered once. Consumers will get duplicates, and must drop them by message id or handle them twice.',
  inFlight: 'A relay may still be publishing these rows. If it is, consumers will get duplicates.',
  retrying: 'An attempt that seemed to fail may have been delivered. Consumers can get duplicates.',
};

function duplicateWarnings({ state, selection }: StoredOperation): PreviewWarning[] {
  const risk = duplicateRisks[state];
  const order = selection.archived
    ? ' They may also have had newer events of the same aggregates since.'
    : '';
  return risk ? [{ code: 'duplicates', message: risk + order }] : [];
}

/** What each of these findings means for more replayed rows. */
const relayRisks = {
  'replay-ignored': 'Unless that is mended, nothing will pick these rows up either.',
  'relay-stopped': 'Replayed rows will wait until a relay polls the table.',
};

export async function relayWarnings(context: Context, operation: StoredOperation): Promise<PreviewWarning[]> {
  const { findings } = await readHealth(context, sourceOf(context, operation).name);
  return (['replay-ignored', 'relay-stopped'] as const).flatMap((code) =>
    findings
      .filter((finding) => finding.code === code)
      .map(({ message }) => ({ code, message: `${message} ${relayRisks[code]}` })),
  );
}

/** Holds the rows behind the canary back, stops when too many die again, and keeps the backlog below its ceiling. */
async function gate(context: Context, step: Step, progress: Progress): Promise<Gate> {
  const { operation, source } = step;
  const inCanary = awaitsCanary(operation);
  const canaryLeft = operation.canary - operation.applied;
  if (inCanary && canaryLeft <= 0) {
    const verdict = await judgeCanary(context, step, progress);
    if (verdict) return verdict;
  } else if (!inCanary && Date.now() >= progress.nextCheckAt) {
    const verdict = await judgeReplayedRows(context, step);
    if (verdict) return verdict;
    progress.nextCheckAt = Date.now() + second / 2;
  }
  const ceiling = source.settings.pace.backlogCeiling;
  // Rows that are retrying or in flight are backlog already.
  const addsBacklog = operation.state === 'dead' || operation.state === 'sent';
  const room =
    ceiling === undefined || !addsBacklog
      ? Infinity
      : ceiling - (await source.outbox.changes.backlog(ceiling));
  if (room <= 0)
    return { wait: `Waiting for the backlog to fall below its ceiling of ${countOf(ceiling ?? 0, 'row')}.` };
  return { most: Math.min(room, inCanary && canaryLeft > 0 ? canaryLeft : Infinity) };
}

export const replay: Kind = {
  repair: 'replay',
  strategy(request) {
    const options = { repair: 'replay' as const, warnings: duplicateWarnings };
    const { state, archived } = request.selection;
    if (state === 'sent') return archived ? resendWithArchive(options) : resendFromTable(options);
    return frozenSet({ ...options, arrange: isAutoReplay(request) ? arrangeAutoReplay : undefined });
  },
  warnings: async (context, operation) => [
    ...(await relayWarnings(context, operation)),
    ...(await repeatWarnings(
      context,
      operation,
      'replayed before. If the cause is not mended, this replay will end the same way.',
    )),
  ],
  gate,
  // The canary is judged even if it is the whole selection, or all of it that was not skipped.
  lastGate: async (context, step, progress) =>
    awaitsCanary(step.operation) && step.operation.applied > 0
      ? judgeCanary(context, step, progress)
      : undefined,
};
