import type { Policy } from '@/contract/api/retention';
import type { RetentionSettings } from '@/contract/config/retention';
import { day, hour } from '@/contract/duration';
import { unendedStatuses } from '@/core/operations/transitions';
import type { ApprovedPolicy } from '@/core/policies/approval';
import { readOnlyReasons } from '@/outbox/changes';

export type PolicyStatus = Pick<Policy, 'status' | 'problem'>;

const problem = (status: Policy['status'], ...sentences: (string | null | undefined)[]): PolicyStatus => ({
  status,
  problem: sentences.filter(Boolean).join(' '),
});

export function policyStatusOf(
  retention: RetentionSettings,
  writable: boolean,
  policy: ApprovedPolicy | undefined,
  now: Date,
): PolicyStatus {
  if (!writable) return problem('failing', 'The retention policy cannot run.', readOnlyReasons.setting);
  if (!policy)
    return problem('awaitingApproval', 'The retention policy purges nothing until a person approves it.');
  const { run, dueAt } = policy;
  const waiting = run.find(({ status }) => status === 'awaitingApproval');
  if (waiting) return problem('runAwaitingApproval', 'A purge waits for a person.', waiting.statusReason);
  const failed = run.find(
    ({ status, failing, pausedItself }) =>
      status === 'failed' || status === 'expired' || failing || (status === 'paused' && pausedItself),
  );
  if (failed)
    return problem('failing', "The policy's latest purge did not get through.", failed.statusReason);
  // With a window, a tick may rightly wait until it next opens.
  const graceMs = retention.window === undefined ? hour : day + hour;
  if (!dueAt || now.getTime() < dueAt.getTime() + graceMs) return { status: 'active', problem: null };
  const open = run.find(({ status }) => unendedStatuses.includes(status));
  return problem(
    'overdue',
    `The purge that was due at ${dueAt.toISOString()} has not started.`,
    open && 'The one before it is still open.',
    open?.statusReason,
  );
}
