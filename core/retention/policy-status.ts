import type { Policy } from '@/contract/api/retention';
import type { RetentionSettings } from '@/contract/config/retention';
import { day, hour } from '@/contract/duration';
import type { Context } from '@/core/context';
import { type ApprovedPolicy, readLatestRun } from './policy';
import { ticksAfter } from './schedule';

export type PolicyStatus = Pick<Policy, 'status' | 'problem'>;

export async function readPolicyStatus(
  context: Context,
  retention: RetentionSettings,
  policy: ApprovedPolicy | undefined,
): Promise<PolicyStatus> {
  if (!policy)
    return {
      status: 'awaitingApproval',
      problem: 'The retention policy purges nothing until a person approves it.',
    };
  const run = await readLatestRun(context, policy);
  const waiting = run.find(({ status }) => status === 'awaitingApproval');
  if (waiting)
    return {
      status: 'runAwaitingApproval',
      problem: `A purge waits for a person. ${waiting.statusReason ?? ''}`.trim(),
    };
  const failed = run.find(
    ({ status, failing, pausedItself }) =>
      status === 'failed' || status === 'expired' || failing || (status === 'paused' && pausedItself),
  );
  if (failed)
    return {
      status: 'failing',
      problem: `The policy's latest purge did not get through. ${failed.statusReason ?? ''}`.trim(),
    };
  const [tick] = ticksAfter(retention, policy.ranThrough);
  // With a window, a tick may rightly wait until it next opens.
  const graceMs = retention.window === undefined ? hour : day + hour;
  if (!tick || context.now().getTime() < tick.getTime() + graceMs) return { status: 'active', problem: null };
  const why = run.find(({ finishedAt }) => !finishedAt)?.statusReason ?? '';
  return {
    status: 'overdue',
    problem: `The purge that was due at ${tick.toISOString()} has not started. ${why}`.trim(),
  };
}
