import { and, desc, eq, isNotNull, or } from 'drizzle-orm';
import type { Hold, Policy, Retention } from '@/contract/api/retention';
import { includesRole } from '@/contract/roles';
import type { Context } from '@/core/context';
import { summarizeOperation } from '@/core/operations/describe-operation';
import { operationColumns } from '@/core/operations/stored-operation';
import { findApproval, mostRowsOf } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import { readHolds, type StoredHold } from '@/core/protection/holds';
import { bindingOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { readOnlyReasons } from '@/outbox/changes';
import { policySentences } from './policy-sentences';
import { policyStatusOf } from './policy-status';

export function describeHold({ name }: Source, { filter, placedAt, sourceId, ...hold }: StoredHold): Hold {
  return { ...hold, ...filter, source: name, placedAt: placedAt.toISOString() };
}

async function describePolicy(context: Context, source: Source): Promise<Policy | null> {
  const { actor } = context;
  const { retention, writable } = source.settings;
  if (!retention) return null;
  const approved = await findApproval(context, source);
  const mayApprove = actor.type === 'user' && includesRole(actor.role, 'approver');
  return {
    hash: approved?.hash ?? bindingOf(context, source.settings).policy,
    sentences: policySentences(retention, source.settings.inboxes),
    ...policyStatusOf(retention, writable, approved, context.now()),
    approval: approved
      ? {
          by: approved.approvedBy,
          at: approved.approvedAt.toISOString(),
          mostRows: await mostRowsOf(context, source, approved),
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
    .select(operationColumns)
    .from(operations)
    .where(and(eq(operations.sourceId, source.id), eq(operations.kind, 'purge'), wasAskedFor))
    .orderBy(desc(operations.number))
    .limit(10);
  return {
    source: source.name,
    policy: await describePolicy(context, source),
    runs: runs.map(summarizeOperation),
    holds: (await readHolds(context, source.id)).map((hold) => describeHold(source, hold)),
  };
}
