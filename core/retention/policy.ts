import { inArray, sql } from 'drizzle-orm';
import type { RetentionSettings } from '@/contract/config/retention';
import { describeDuration } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import { isBoundTo } from '@/core/sources/binding';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';
import type { Source } from '@/outbox/source';

export type ApprovedPolicy = typeof policies.$inferSelect & {
  run: Pick<StoredOperation, 'id' | 'status' | 'statusReason' | 'failing' | 'pausedItself'>[];
};

export function requireRetention({ name, settings }: Source): RetentionSettings {
  if (!settings.retention)
    throw new ConsoleError('not-supported', `The source ${name} has no \`retention\` setting.`);
  return settings.retention;
}

/** Each state that the policy purges, with the age at which it does. */
export function agesOf({
  keep,
  keepDiscarded,
  keepDead,
}: RetentionSettings): { state: State; age: number }[] {
  const ages = [
    ['sent', keep],
    ['discarded', keepDiscarded],
    ['dead', keepDead],
  ] as const;
  return ages.flatMap(([state, age]) => (age === undefined ? [] : [{ state, age }]));
}

/** What each run asks for. Undelivered rows are archived whatever the policy says. */
export function policyRequests(retention: RetentionSettings): (OperationRequest & { state: State })[] {
  return agesOf(retention).map(({ state, age }) => ({
    kind: 'purge',
    state,
    selection: {
      state,
      olderThan: describeDuration(age),
      keepUnconsumed: (state === 'sent' && retention.keepUnconsumed) || undefined,
    },
    archive: retention.archive || state !== 'sent',
  }));
}

/** The approvals of the very policies that the config has now, by source. */
export async function findApprovals(
  context: Context,
  sources: Source[],
): Promise<Map<string, ApprovedPolicy>> {
  const approvals = new Map<string, ApprovedPolicy>();
  if (sources.length === 0) return approvals;
  const byName = new Map(sources.map(({ name, settings }) => [name, settings]));
  const { id, status, statusReason, failing, pausedItself } = operations;
  const rows = await context.store
    .select({ policy: policies, operation: { id, status, statusReason, failing, pausedItself } })
    .from(policies)
    .leftJoin(operations, sql`${id} = any(${policies.latestRun})`)
    .where(inArray(policies.source, [...byName.keys()]))
    .orderBy(operations.number);
  for (const { policy, operation } of rows) {
    const settings = byName.get(policy.source);
    if (!settings || !isBoundTo(context, settings, 'policy', policy.hash)) continue;
    const run = [...(approvals.get(policy.source)?.run ?? []), ...(operation ? [operation] : [])];
    approvals.set(policy.source, { ...policy, run });
  }
  return approvals;
}

export async function findApproval(context: Context, source: Source): Promise<ApprovedPolicy | undefined> {
  return (await findApprovals(context, [source])).get(source.name);
}

/** The guard for a policy whose runs are expected to be of this size. */
export function mostRowsFor(expectedRows: number): number {
  return Math.max(3 * expectedRows, 10_000);
}
