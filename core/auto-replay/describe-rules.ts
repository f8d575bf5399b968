import type { AutoReplay } from '@/contract/api/auto-replay';
import type { Context } from '@/core/context';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { whyNotApprovable } from '@/core/policies/approval';
import type { SourceOrGroup } from '@/core/sources/source';
import { readLatestRuns } from './latest-runs';
import { ruleStatusOf } from './rule-status';
import { type BoundRule, ruleSentences, rulesOf, whyUnsafe } from './rules';
import { findRuleApproval } from './group-rules';

const runsListed = 5;

async function describeRule(context: Context, source: SourceOrGroup, rule: BoundRule): Promise<AutoReplay> {
  const policy = await findRuleApproval(context, source, rule.name);
  const { reading, dueAt } = policy ?? {};
  const times = [dueAt?.toISOString(), reading?.restsUntil].filter((time) => typeof time === 'string');
  return {
    hash: rule.hash,
    q: rule.q,
    sentences: ruleSentences(source.settings, rule),
    ...ruleStatusOf(source, rule, policy),
    approval: policy ? { by: policy.approvedBy, at: policy.approvedAt.toISOString() } : null,
    approveUnavailable: whyUnsafe(source.settings) ?? whyNotApprovable(context, source, policy),
    rows: reading
      ? { at: reading.at, ready: reading.ready, exhausted: reading.exhausted, outOfOrder: reading.outOfOrder }
      : null,
    nextRun: times.sort().at(-1) ?? null,
    runs: (await readLatestRuns(context, source, rule, runsListed)).map(summarizeOperation),
  };
}

export async function describeRules(
  context: Context,
  source: SourceOrGroup,
): Promise<{ items: AutoReplay[] }> {
  return {
    items: await Promise.all(rulesOf(context, source).map((rule) => describeRule(context, source, rule))),
  };
}
