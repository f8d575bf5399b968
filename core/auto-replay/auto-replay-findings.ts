import type { AutoReplay } from '@/contract/api/auto-replay';
import type { Finding } from '@/contract/health';
import type { FindingProvider } from '@/core/context';
import { type ApprovedPolicy, policyOwnerOf, readApprovals } from '@/core/policies/approval';
import { ruleStatusOf } from './rule-status';
import { rulesOf } from './rules';
import type { SourceOrGroup } from '@/core/sources/source';

const findings: Partial<Record<AutoReplay['status'], Pick<Finding, 'code' | 'severity' | 'nextStep'>>> = {
  awaitingApproval: {
    code: 'auto-replay-unapproved',
    severity: 'notice',
    nextStep: 'Have an approver read the rule and approve it.',
  },
  failing: {
    code: 'auto-replay-failing',
    severity: 'warning',
    nextStep: 'Mend the cause. The rule then goes on by itself.',
  },
  gaveUp: {
    code: 'auto-replay-gave-up',
    severity: 'critical',
    nextStep: 'Find out why these rows keep dying, then replay, edit or discard them by hand.',
  },
};

export const autoReplayFindings: FindingProvider = async (context, names) => {
  const sources = names
    .flatMap((name) => context.groups.get(name) ?? context.sources.get(name) ?? [])
    .filter(({ settings }) => settings.autoReplay.length > 0);
  const approvals = await readApprovals(context, [
    ...new Set(sources.flatMap((source) => [source, policyOwnerOf(context, source)])),
  ]);
  return sources.flatMap((source) =>
    rulesOf(context, source).flatMap((rule, index) => {
      const approvalOf = ({ id }: SourceOrGroup): ApprovedPolicy | undefined =>
        approvals.find(({ sourceId, name }) => sourceId === id && name === rule.name);
      const owner = policyOwnerOf(context, source);
      // The group's own finding says that its rule is not approved.
      if (owner !== source && !approvalOf(owner)) return [];
      const policy = approvalOf(source);
      const { status, problem } = ruleStatusOf(source, rule, policy);
      const finding = findings[status];
      const evidence = [`The rule for \`${rule.q}\`.`];
      return finding
        ? [{ ...finding, source: source.name, subject: String(index + 1), message: problem ?? '', evidence }]
        : [];
    }),
  );
};
