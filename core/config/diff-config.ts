import { eq, inArray } from 'drizzle-orm';
import type { ConfigChanges } from '@/contract/api/config';
import { ConsoleError } from '@/contract/errors';
import { secretFingerprintOf } from '@/core/audit/check-secret';
import { type SettingHashes, settingHashesOf } from '@/core/audit/record-config-changes';
import type { Context } from '@/core/context';
import { unendedStatuses } from '@/core/operations/transitions';
import { voidingColumns, whyNotRunnable } from '@/core/operations/why-void';
import { retentionName } from '@/core/policies/approval';
import { holdColumnsOf, widenFilter } from '@/core/protection/hold-columns';
import { connectsAsBefore, standingHashesOf } from '@/core/sources/binding';
import { findSourceOrGroup } from '@/core/sources/groups';
import { readStandingApprovals } from '@/core/sources/replicas';
import { isGroup } from '@/core/sources/source';
import { auditHead, settingHashes } from '@/db/schema/audit';
import { operations } from '@/db/schema/operations';
import { holds, policies } from '@/db/schema/retention';
import { type SourceId, sourceNameOf, sources } from '@/db/schema/sources';
import { changesBetween, needRestart } from './setting-changes';

interface Affected {
  source: string;
  reason: string;
}
type VoidedApproval = Affected & { approvedBy: string; approvedAt: string };

/** It holds no setting's value, and no filter, which can name a person. */
export interface ConfigDiff extends ConfigChanges {
  /** The changed settings that a reload would refuse. */
  needRestart: string[];
  operations: (Affected & { id: string; kind: string; status: string })[];
  policies: VoidedApproval[];
  autoReplays: VoidedApproval[];
  /** No config lifts a hold, but it can change what one keeps. */
  holds: (Affected & { id: string; placedBy: string })[];
}

/** The settings that the config changes of a source, or of its group. Undefined if it changes none. */
type ChangeOf = (id: SourceId) => string[] | 'removed' | undefined;

async function readLoadedSettings({ store, secret }: Context): Promise<SettingHashes> {
  const [head] = await store.select().from(auditHead);
  if (head?.secretFingerprint && head.secretFingerprint !== secretFingerprintOf(secret))
    throw new ConsoleError(
      'conflict',
      'This store was set up with another secret, so its settings cannot be compared. Use the same `secret`, or the same --data-dir, as the console.',
    );
  const rows = await store
    .select({ id: settingHashes.sourceId, hashes: settingHashes.hashes, name: sources.name })
    .from(settingHashes)
    .leftJoin(sources, eq(sources.id, settingHashes.sourceId))
    .orderBy(sources.name);
  return new Map(rows.map(({ id, name, hashes }) => [id, { name: name ?? id, hashes }]));
}

/** A member's part is listed only where its group's operation would go on without it. */
async function voidedOperations(context: Context): Promise<ConfigDiff['operations']> {
  const open = await context.store
    .select({ ...voidingColumns, parentId: operations.parentId, source: sourceNameOf(operations.sourceId) })
    .from(operations)
    .where(inArray(operations.status, unendedStatuses))
    .orderBy(operations.number);
  const reasons = new Map(open.map((operation) => [operation.id, whyNotRunnable(context, operation)]));
  return open.flatMap(({ id, parentId, source, kind, status }) => {
    const reason = reasons.get(id);
    const isListed = parentId !== null && reasons.get(parentId) !== undefined;
    return reason && !isListed ? [{ id: parentId ?? id, source, kind, status, reason }] : [];
  });
}

async function voidedApprovals(
  context: Context,
  changeOf: ChangeOf,
): Promise<Pick<ConfigDiff, 'policies' | 'autoReplays'>> {
  const stored = await context.store
    .select({ policy: policies, source: sourceNameOf(policies.sourceId) })
    .from(policies)
    .orderBy(policies.sourceId, policies.approvedAt);
  // The store keeps approvals that an earlier change has voided.
  const wasInForce = await readStandingApprovals(context);
  const groups = await context.store.selectDistinct({ id: sources.groupId }).from(sources);
  const found: Pick<ConfigDiff, 'policies' | 'autoReplays'> = { policies: [], autoReplays: [] };
  for (const { policy, source } of stored) {
    const owner = findSourceOrGroup(context, policy.sourceId);
    const change = changeOf(policy.sourceId);
    const isOfGroup = groups.some(({ id }) => id === policy.sourceId);
    if (!(wasInForce && !isOfGroup ? wasInForce(policy) : change)) continue;
    const stands =
      owner?.settings.writable &&
      standingHashesOf(context, owner.settings).includes(policy.hash) &&
      (isGroup(owner) || connectsAsBefore(context, owner, policy));
    if (stands) continue;
    const reason = !owner
      ? 'The source is no longer in the config.'
      : !owner.settings.writable
        ? 'The source is no longer writable.'
        : `It was approved under other settings${Array.isArray(change) ? `; changed: ${change.join(', ')}` : ''}.`;
    const { approvedBy, approvedAt, name } = policy;
    const voided = { source, approvedBy, approvedAt: approvedAt.toISOString(), reason };
    found[name === retentionName ? 'policies' : 'autoReplays'].push(voided);
  }
  return found;
}

async function affectedHolds(context: Context, changeOf: ChangeOf): Promise<ConfigDiff['holds']> {
  const stored = await context.store
    .select({ hold: holds, source: sourceNameOf(holds.sourceId) })
    .from(holds)
    .orderBy(holds.placedAt, holds.id);

  function effectOn({ sourceId, filter, columns }: typeof holds.$inferSelect): string | undefined {
    const change = changeOf(sourceId);
    const owner = findSourceOrGroup(context, sourceId);
    if (!change) return undefined;
    if (!owner || change === 'removed')
      return 'Its source leaves the config. It goes on protecting the table under any other name.';
    const kept = columns ? widenFilter(filter, columns, holdColumnsOf(context, owner.settings)) : filter;
    const isWider = Object.entries(kept).some(([part, value]) => filter[part as keyof typeof kept] !== value);
    if (isWider && change.some((name) => ['columns', 'states', 'timezone'].includes(name)))
      return 'A column that its filter reads is mapped otherwise, so it would keep more rows.';
    return change.includes('table') ? 'Its source names another table. It would protect both.' : undefined;
  }

  return stored.flatMap(({ hold, source }) => {
    const reason = effectOn(hold);
    return reason ? [{ id: hold.id, source, placedBy: hold.placedBy, reason }] : [];
  });
}

/** What the context's config would do, were it to replace the one that was last loaded on its store. It only reads. */
export async function diffConfig(context: Context): Promise<ConfigDiff> {
  const [before, after] = [await readLoadedSettings(context), settingHashesOf(context)];
  const changes = changesBetween(before, after);
  const members = await context.store.select({ id: sources.id, groupId: sources.groupId }).from(sources);
  const groupOf = new Map(members.map(({ id, groupId }) => [id, groupId]));

  const changeOf: ChangeOf = (id) => {
    const owner = before.has(id) ? id : (groupOf.get(id) ?? id);
    if (!before.has(owner)) return undefined;
    if (!after.has(owner)) return 'removed';
    const change = changes.changed.find(({ source }) => source === after.get(owner)?.name)?.settings;
    return change?.includes('members') && !findSourceOrGroup(context, id) ? 'removed' : change;
  };

  return {
    ...changes,
    needRestart: needRestart.filter((name) => changes.settings.includes(name)),
    operations: await voidedOperations(context),
    ...(await voidedApprovals(context, changeOf)),
    holds: await affectedHolds(context, changeOf),
  };
}
