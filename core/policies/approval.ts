import { and, eq, inArray, isNotNull, max, sql } from 'drizzle-orm';
import type { RetentionSettings } from '@/contract/config/retention';
import { ConsoleError } from '@/contract/errors';
import { eventBetween, type Incarnation } from '@/contract/incarnation';
import { recordAudit } from '@/core/audit/record-audit';
import type { Context } from '@/core/context';
import { connectsAsBefore, policyHashesOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';

export type ApprovedPolicy = typeof policies.$inferSelect & {
  run: Pick<typeof operations.$inferSelect, 'id' | 'status' | 'statusReason' | 'failing' | 'pausedItself'>[];
};

export function requireRetention({ name, settings }: Source): RetentionSettings {
  if (!settings.retention)
    throw new ConsoleError('not-supported', `The source ${name} has no \`retention\` setting.`);
  return settings.retention;
}

/** By source. The approval of a policy that has since been edited does not count. */
export async function findApprovals(
  context: Context,
  sources: Source[],
): Promise<Map<SourceId, ApprovedPolicy>> {
  const approvals = new Map<SourceId, ApprovedPolicy>();
  if (sources.length === 0) return approvals;
  const byId = new Map(sources.map((source) => [source.id, source]));
  const { id, status, statusReason, failing, pausedItself } = operations;
  const rows = await context.store
    .select({ policy: policies, operation: { id, status, statusReason, failing, pausedItself } })
    .from(policies)
    .leftJoin(operations, sql`${id} = any(${policies.latestRun})`)
    .where(inArray(policies.sourceId, [...byId.keys()]))
    .orderBy(operations.number);
  for (const { policy, operation } of rows) {
    const source = byId.get(policy.sourceId);
    if (
      !source ||
      !policyHashesOf(context, source.settings).includes(policy.hash) ||
      !connectsAsBefore(context, source, policy)
    )
      continue;
    const run = [...(approvals.get(policy.sourceId)?.run ?? []), ...(operation ? [operation] : [])];
    approvals.set(policy.sourceId, { ...policy, run });
  }
  return approvals;
}

export async function findApproval(context: Context, source: Source): Promise<ApprovedPolicy | undefined> {
  return (await findApprovals(context, [source])).get(source.id);
}

/** The size above which a run waits for a person, for a policy whose runs are expected to be of this size. */
export function mostRowsFor(expectedRows: number): number {
  return Math.max(3 * expectedRows, 10_000);
}

/** Unless the config sets `mostRows`, a larger run that a person has approved raises it. */
export async function mostRowsOf(context: Context, source: Source, policy: ApprovedPolicy): Promise<number> {
  if (requireRetention(source).mostRows !== undefined) return policy.mostRows;
  const approvedByHand = and(
    eq(operations.sourceId, policy.sourceId),
    eq(operations.policyHash, policy.hash),
    isNotNull(operations.startedAt),
    sql`${operations.approvals} <> '[]'`,
  );
  const [largest] = await context.store
    .select({ rows: max(operations.selected) })
    .from(operations)
    .where(approvedByHand);
  return Math.max(policy.mostRows, mostRowsFor(largest?.rows ?? 0));
}

/** Whether the database is the one that the policy was approved for. If it is another, the approval is withdrawn. */
export async function confirmDatabase(
  context: Context,
  source: Source,
  policy: ApprovedPolicy,
  incarnation: Incarnation,
): Promise<boolean> {
  const own = eq(policies.sourceId, source.id);
  if (!policy.incarnation) await context.store.update(policies).set({ incarnation }).where(own);
  if (!policy.incarnation || eventBetween(policy.incarnation, incarnation) !== 'replaced') return true;
  await context.store.delete(policies).where(own);
  await recordAudit(context, {
    action: 'policy.voided',
    source: source.name,
    reason: "The source's URL leads to another database than when the policy was approved.",
  });
  return false;
}
