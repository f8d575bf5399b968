import type { AutoReplay } from '@/contract/api/auto-replay';
import type { Finding } from '@/contract/health';
import { type FindingProvider, requireSource } from '@/core/context';
import { readApprovals } from '@/core/policies/approval';
import { ruleStatusOf } from './rule-status';
import { rulesOf } from './rules';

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
    .map((name) => requireSource(context, name))
    .filter(({ settings }) => settings.autoReplay.length > 0);
  const approvals = await readApprovals(context, sources);
  return sources.flatMap((source) =>
    rulesOf(context, source).flatMap((rule, index) => {
      const policy = approvals.find(({ sourceId, name }) => sourceId === source.id && name === rule.name);
      const { status, problem } = ruleStatusOf(source, rule, policy);
      const finding = findings[status];
      const evidence = [`The rule for \`${rule.q}\`.`];
      return finding
        ? [{ ...finding, source: source.name, subject: String(index + 1), message: problem ?? '', evidence }]
        : [];
    }),
  );
};
