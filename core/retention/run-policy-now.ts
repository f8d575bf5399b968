import { minute } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import type { OperationSummary } from '@/contract/operation';
import type { Context } from '@/core/context';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { runOperation } from '@/core/operations/runner/run-operation';
import { loadOperation, targetOf } from '@/core/operations/stored-operation';
import { findApproval, requireOwnPolicy, requireRetention } from '@/core/policies/approval';
import { whyResting } from '@/core/policies/schedule';
import { repeat, rest } from '@/core/repeat';
import { publishBindings } from '@/core/sources/replicas';
import { readOnlyReasons } from '@/outbox/changes';
import { startPolicyRun } from './start-policy-run';
import { requireSourceOrGroup } from '@/core/sources/groups';

export type PolicyRunResult = {
  outcome: 'completed' | 'failed' | 'needsPerson' | 'resting';
  message?: string;
  operations: OperationSummary[];
};

/** How long an error is waited out before the scheduler is told. The next call carries the run on. */
const patienceMs = minute;

/** Follows one operation until it ends or waits for a person. It does the work itself unless a server does. */
async function follow(
  context: Context,
  id: string,
  signal: AbortSignal,
  onProgress: (operation: OperationSummary) => void,
): Promise<OperationSummary> {
  const over = new AbortController();
  const stopping = AbortSignal.any([signal, over.signal]);
  const working = Promise.all([
    publishBindings(context, stopping),
    repeat(context, 200, stopping, () => runOperation(context, id, stopping)),
  ]);
  let failingSince: number | undefined;
  try {
    for (;;) {
      const operation = await loadOperation(context, id);
      const summary = summarizeOperation(operation);
      onProgress(summary);
      failingSince = operation.failing ? (failingSince ?? Date.now()) : undefined;
      const isStuck = failingSince !== undefined && Date.now() - failingSince > patienceMs;
      const isResting = whyResting(requireRetention(targetOf(context, operation)), context.now());
      if (!operation.needsRunner || isStuck || isResting || signal.aborted) return summary;
      await rest(200, signal);
    }
  } finally {
    over.abort();
    await working;
  }
}

/** Runs a source's approved policy once, for an outside scheduler. A run that is open already is carried on instead. */
export async function runPolicyNow(
  context: Context,
  name: string,
  signal: AbortSignal,
  onProgress: (operation: OperationSummary) => void,
): Promise<PolicyRunResult> {
  const source = requireSourceOrGroup(context, name);
  const retention = requireRetention(source);
  requireOwnPolicy(source);
  if (!source.settings.writable) throw new ConsoleError('not-supported', readOnlyReasons.setting);
  if (!(await findApproval(context, source)))
    return {
      outcome: 'needsPerson',
      message: `The policy is not approved. Approve it at ${context.publicUrl}/retention`,
      operations: [],
    };
  const operations = [];
  for (const id of await startPolicyRun(context, source, () => !whyResting(retention, context.now())))
    operations.push(await follow(context, id, signal, onProgress));

  const statuses = operations.map(({ status }) => status);
  const resting = whyResting(retention, context.now());
  if (statuses.length > 0 && statuses.every((status) => status === 'completed'))
    return { outcome: 'completed', operations };
  if (statuses.includes('failed')) return { outcome: 'failed', operations };
  if (statuses.includes('awaitingApproval') || statuses.includes('paused'))
    return { outcome: 'needsPerson', operations };
  return resting ? { outcome: 'resting', message: resting, operations } : { outcome: 'failed', operations };
}
