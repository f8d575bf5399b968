import { and, desc, eq, isNotNull, or } from 'drizzle-orm';
import type { Hold, Policy, Retention } from '@/contract/api/retention';
import { includesRole } from '@/contract/roles';
import type { Context } from '@/core/context';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { findApproval, mostRowsOf } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { readHolds, type StoredHold } from '@/core/protection/holds';
import { bindingOf } from '@/core/sources/binding';
import { operations } from '@/db/schema/operations';
import { readOnlyReasons } from '@/outbox/changes';
import type { Source } from '@/outbox/source';
import { policySentences } from './policy-sentences';
import { policyStatusOf } from './policy-status';

export function describeHold({ filter, placedAt, ...hold }: StoredHold): Hold {
  return { ...hold, ...filter, placedAt: placedAt.toISOString() };
}

async function describePolicy(context: Context, source: Source): Promise<Policy | null> {
  const { actor } = context;
  const { retention, writable } = source.settings;
  if (!retention) return null;
  const approved = await findApproval(context, source);
  const mayApprove = actor.type === 'user' && includesRole(actor.role, 'approver');
  return {
    hash: approved?.hash ?? bindingOf(context, source.settings).policy,
    sentences: policySentences(retention),
    ...policyStatusOf(retention, writable, approved, context.now()),
    approval: approved
      ? {
          by: approved.approvedBy,
          at: approved.approvedAt.toISOString(),
          mostRows: await mostRowsOf(context, approved),
        }
      : null,
    approveUnavailable: approved
      ? 'It is approved already.'
      : !writable
        ? readOnlyReasons.setting
        : mayApprove
          ? null
          : 'This takes the approver role.',
    nextRuns: ticksAfter(retention, context.now(), 3).map((tick) => tick.toISOString()),
  };
}

export async function describeRetention(context: Context, source: Source): Promise<Retention> {
  const wasAskedFor = or(isNotNull(operations.submittedAt), isNotNull(operations.policyHash));
  const runs = await context.store
    .select()
    .from(operations)
    .where(and(eq(operations.source, source.name), eq(operations.kind, 'purge'), wasAskedFor))
    .orderBy(desc(operations.number))
    .limit(10);
  return {
    source: source.name,
    policy: await describePolicy(context, source),
    runs: runs.map(summarizeOperation),
    holds: (await readHolds(context, source.name)).map(describeHold),
  };
}
