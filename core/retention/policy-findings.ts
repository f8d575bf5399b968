import type { Policy } from '@/contract/api/retention';
import type { Finding } from '@/contract/health';
import type { Context } from '@/core/context';
import { findApprovals, policyOwnersOf, requireRetention } from '@/core/policies/approval';
import { policyStatusOf } from './policy-status';

const findings: Record<
  Exclude<Policy['status'], 'active'>,
  Pick<Finding, 'code' | 'severity' | 'nextStep'>
> = {
  awaitingApproval: {
    code: 'policy-unapproved',
    severity: 'notice',
    nextStep: 'Have an approver read the policy and approve it.',
  },
  runAwaitingApproval: {
    code: 'policy-unapproved',
    severity: 'warning',
    nextStep: 'Find out why the run is so large, then approve or reject it.',
  },
  failing: {
    code: 'policy-failing',
    severity: 'warning',
    nextStep: 'Mend the cause. The next run takes up what this one left.',
  },
  overdue: {
    code: 'policy-overdue',
    severity: 'warning',
    nextStep: 'Resume or cancel the open run, and check that a console is running.',
  },
};

export async function policyFindings(
  context: Context,
  names: string[],
): Promise<(Finding & { source: string })[]> {
  const sources = policyOwnersOf(context, names).filter(({ settings }) => settings.retention);
  const approvals = await findApprovals(context, sources);
  return sources.flatMap((source) => {
    const { name, settings } = source;
    const { status, problem } = policyStatusOf(
      requireRetention(source),
      settings.writable,
      approvals.get(source.id),
      context.now(),
    );
    const link = { label: 'Open retention', path: `/retention/${encodeURIComponent(name)}` };
    return status === 'active'
      ? []
      : [{ ...findings[status], source: name, message: problem ?? '', evidence: [], link }];
  });
}
