import { and, eq, inArray, isNotNull, max, type SQL, sql } from 'drizzle-orm';
import type { RetentionSettings } from '@/contract/config/retention';
import { ConsoleError } from '@/contract/errors';
import { eventBetween, type Incarnation } from '@/contract/incarnation';
import { includesRole } from '@/contract/roles';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, requireUser } from '@/core/context';
import { connectionHashOf, connectsAsBefore, standingHashesOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { lockName } from '@/db/advisory-lock';
import { operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';
import { readOnlyReasons } from '@/outbox/changes';

export type ApprovedPolicy = typeof policies.$inferSelect & {
  run: Pick<typeof operations.$inferSelect, 'id' | 'status' | 'statusReason' | 'failing' | 'pausedItself'>[];
};

export function requireRetention({ name, settings }: Source): RetentionSettings {
  if (!settings.retention)
    throw new ConsoleError('not-supported', `The source ${name} has no \`retention\` setting.`);
  return settings.retention;
}

export const retentionName = 'retention';

export const ofPolicy = ({ sourceId, name }: Pick<ApprovedPolicy, 'sourceId' | 'name'>): SQL | undefined =>
  and(eq(policies.sourceId, sourceId), eq(policies.name, name));

/** Call it in a transaction, before a policy is approved or run. */
export function lockPolicies({ store }: Context, source: Source): Promise<unknown> {
  return lockName(store, `policy ${source.id}`);
}

/** The standing approvals of these sources. That of a policy which has since been edited does not count. */
export async function readApprovals(context: Context, sources: Source[]): Promise<ApprovedPolicy[]> {
  if (sources.length === 0) return [];
  const byId = new Map(sources.map((source) => [source.id, source]));
  const { id, status, statusReason, failing, pausedItself } = operations;
  const rows = await context.store
    .select({ policy: policies, operation: { id, status, statusReason, failing, pausedItself } })
    .from(policies)
    .leftJoin(operations, sql`${id} = any(${policies.latestRun})`)
    .where(inArray(policies.sourceId, [...byId.keys()]))
    .orderBy(operations.number);
  const approvals = new Map<string, ApprovedPolicy>();
  for (const { policy, operation } of rows) {
    const source = byId.get(policy.sourceId);
    if (
      !source ||
      !standingHashesOf(context, source.settings).includes(policy.hash) ||
      !connectsAsBefore(context, source, policy)
    )
      continue;
    const key = `${policy.sourceId} ${policy.name}`;
    approvals.set(key, {
      ...policy,
      run: [...(approvals.get(key)?.run ?? []), ...(operation ? [operation] : [])],
    });
  }
  return [...approvals.values()];
}

/** The approved retention policies, by source. */
export async function findApprovals(
  context: Context,
  sources: Source[],
): Promise<Map<SourceId, ApprovedPolicy>> {
  const approvals = (await readApprovals(context, sources)).filter(({ name }) => name === retentionName);
  return new Map(approvals.map((policy) => [policy.sourceId, policy]));
}

export async function findApproval(
  context: Context,
  source: Source,
  name = retentionName,
): Promise<ApprovedPolicy | undefined> {
  return (await readApprovals(context, [source])).find((policy) => policy.name === name);
}

/** Call it in the transaction that audits the approval. */
export async function storeApproval(
  context: Context,
  source: Source,
  policy: Pick<ApprovedPolicy, 'name' | 'hash' | 'incarnation' | 'mostRows' | 'dueAt'>,
): Promise<void> {
  await lockPolicies(context, source);
  if (await findApproval(context, source, policy.name))
    throw new ConsoleError('wrong-status', 'This policy is approved already.');
  const approval = {
    ...policy,
    connectionHash: connectionHashOf(context, source),
    approvedBy: requireUser(context).email,
    approvedAt: context.now(),
    latestRun: [],
    reading: null,
  };
  await context.store
    .insert(policies)
    .values({ sourceId: source.id, ...approval })
    .onConflictDoUpdate({ target: [policies.sourceId, policies.name], set: approval });
}

/** Why the caller cannot approve a policy of this source; null if they can. */
export function whyNotApprovable(
  { actor }: Context,
  { settings }: Source,
  approved: ApprovedPolicy | undefined,
): string | null {
  if (approved) return 'It is approved already.';
  if (!settings.writable) return readOnlyReasons.setting;
  return actor.type === 'user' && includesRole(actor.role, 'approver')
    ? null
    : 'This takes the approver role.';
}

/** The size above which a run waits for a person, for a policy whose runs are expected to be of this size. */
export function mostRowsFor(expectedRows: number): number {
  return Math.max(3 * expectedRows, 10_000);
}

/** Unless the config sets `mostRows`, a larger run that a person has approved raises it. */
export async function mostRowsOf(context: Context, source: Source, policy: ApprovedPolicy): Promise<number> {
  if (policy.name !== retentionName || requireRetention(source).mostRows !== undefined)
    return policy.mostRows;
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
  const own = ofPolicy(policy);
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
