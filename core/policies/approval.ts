import { and, eq, inArray, isNotNull, max, type SQL, sql } from 'drizzle-orm';
import type { RetentionSettings } from '@/contract/config/retention';
import { ConsoleError } from '@/contract/errors';
import { hasRoleOn } from '@/contract/roles';
import { type Context, requireUser } from '@/core/context';
import { connectionHashOf, connectsAsBefore, standingHashesOf } from '@/core/sources/binding';
import { isGroup, type SourceOrGroup } from '@/core/sources/source';
import { lockName } from '@/db/advisory-lock';
import { operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';
import { readOnlyReasons } from '@/outbox/changes';

export type Databases = Pick<ApprovedPolicy, 'incarnation' | 'shardIncarnations'>;

export type ApprovedPolicy = typeof policies.$inferSelect & {
  run: Pick<typeof operations.$inferSelect, 'id' | 'status' | 'statusReason' | 'failing' | 'pausedItself'>[];
};

export function requireRetention({ name, settings }: SourceOrGroup): RetentionSettings {
  if (!settings.retention)
    throw new ConsoleError('not-supported', `The source ${name} has no \`retention\` setting.`);
  return settings.retention;
}

export const retentionName = 'retention';

export const ofPolicy = ({ sourceId, name }: Pick<ApprovedPolicy, 'sourceId' | 'name'>): SQL | undefined =>
  and(eq(policies.sourceId, sourceId), eq(policies.name, name));

const groupOf = (source: SourceOrGroup): string | undefined => (isGroup(source) ? undefined : source.group);

export function requireOwnPolicy(source: SourceOrGroup): void {
  const group = groupOf(source);
  if (group !== undefined)
    throw new ConsoleError(
      'not-supported',
      `The group has one policy for all its members. Name ${group} instead.`,
    );
}

/** A member's retention policy is its group's. */
export function policyOwnerOf({ groups }: Context, source: SourceOrGroup): SourceOrGroup {
  return groups.get(groupOf(source) ?? '') ?? source;
}

/** Those of the named that approve policies of their own: groups, and sources that are no members. */
export function policyOwnersOf({ sources, groups }: Context, names: string[]): SourceOrGroup[] {
  return names
    .flatMap((name) => groups.get(name) ?? sources.get(name) ?? [])
    .filter((source) => !groupOf(source));
}

/** Call it in a transaction, before a policy is approved or run. */
export function lockPolicies({ store }: Context, source: SourceOrGroup): Promise<unknown> {
  return lockName(store, `policy ${source.id}`);
}

/** The standing approvals of these sources. That of a policy which has since been edited does not count. */
export async function readApprovals(context: Context, sources: SourceOrGroup[]): Promise<ApprovedPolicy[]> {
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
  sources: SourceOrGroup[],
): Promise<Map<SourceId, ApprovedPolicy>> {
  const approvals = (await readApprovals(context, sources)).filter(({ name }) => name === retentionName);
  return new Map(approvals.map((policy) => [policy.sourceId, policy]));
}

export async function findApproval(
  context: Context,
  source: SourceOrGroup,
  name = retentionName,
): Promise<ApprovedPolicy | undefined> {
  return (await readApprovals(context, [source])).find((policy) => policy.name === name);
}

/** Call it in the transaction that audits the approval. */
export async function storeApproval(
  context: Context,
  source: SourceOrGroup,
  policy: Pick<ApprovedPolicy, 'name' | 'hash' | 'mostRows' | 'dueAt'> & Databases,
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
  source: SourceOrGroup,
  approved: ApprovedPolicy | undefined,
): string | null {
  if (approved) return 'It is approved already.';
  if (!source.settings.writable) return readOnlyReasons.setting;
  return actor.type === 'user' && hasRoleOn(actor, 'approver', { name: groupOf(source) ?? source.name })
    ? null
    : 'This takes the approver role.';
}

/** The size above which a run waits for a person, for a policy whose runs are expected to be of this size. */
export function mostRowsFor(expectedRows: number): number {
  return Math.max(3 * expectedRows, 10_000);
}

/** Unless the config sets `mostRows`, a larger run that a person has approved raises it. */
export async function mostRowsOf(
  context: Context,
  source: SourceOrGroup,
  policy: ApprovedPolicy,
): Promise<number> {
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
