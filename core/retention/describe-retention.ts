import type { Policy, Retention } from '@/contract/api/retention';
import type { Context } from '@/core/context';
import { findApproval, mostRowsOf, whyNotApprovable } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { readHolds } from '@/core/protection/holds';
import { bindingOf } from '@/core/sources/binding';
import { isGroup, type SourceOrGroup } from '@/core/sources/source';
import { describeHold } from './describe-hold';
import { readPastRuns } from './past-runs';
import { policySentences } from './policy-sentences';
import { policyStatusOf } from './policy-status';

async function describePolicy(context: Context, source: SourceOrGroup): Promise<Policy | null> {
  const { retention, writable } = source.settings;
  // A member is shown alone only to a person who may not see its group, whose policy it is.
  if (!retention || (!isGroup(source) && source.group)) return null;
  const approved = await findApproval(context, source);
  return {
    hash: approved?.hash ?? bindingOf(context, source.settings).policy,
    sentences: policySentences(retention, source.settings),
    ...policyStatusOf(retention, writable, approved, context.now()),
    approval: approved
      ? {
          by: approved.approvedBy,
          at: approved.approvedAt.toISOString(),
          mostRows: await mostRowsOf(context, source, approved),
        }
      : null,
    approveUnavailable: whyNotApprovable(context, source, approved),
    nextRuns: ticksAfter(retention, context.now(), 3).map((tick) => tick.toISOString()),
  };
}

export async function describeRetention(context: Context, source: SourceOrGroup): Promise<Retention> {
  return {
    source: source.name,
    policy: await describePolicy(context, source),
    ...(await readPastRuns(context, source)),
    holds: (await readHolds(context, source.id)).map((hold) => describeHold(context, source.name, hold)),
  };
}
