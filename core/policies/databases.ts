// A standing approval is for a database, and ends when the source's URL comes to lead to another.
import { and, eq } from 'drizzle-orm';
import { eventBetween, type Incarnation } from '@/contract/incarnation';
import { recordAudit } from '@/core/audit/record-audit';
import type { Context } from '@/core/context';
import { isGroup, type Source, type SourceOrGroup } from '@/core/sources/source';
import { policies } from '@/db/schema/retention';
import { isSourceOrItsGroup } from '@/db/schema/sources';
import { unlessSourceFails } from '@/outbox/source-error';
import { type ApprovedPolicy, type Databases, ofPolicy } from './approval';

/** Empty in a group of one database. */
export function shardOf({ settings }: SourceOrGroup, { member = '' }: Source): string {
  return settings.members?.urls ? (member.split('.')[0] ?? '') : '';
}

/** What a group's members say of their databases. */
export function databasesOf(group: SourceOrGroup, seen: [Source, Incarnation][]): Databases {
  const byShard = seen.map(([member, incarnation]) => [shardOf(group, member), incarnation] as const);
  return { incarnation: null, shardIncarnations: Object.fromEntries(byShard) };
}

/** A shard that is down is recorded by the first run that reaches it. */
export async function readDatabases(source: SourceOrGroup): Promise<Databases> {
  if (!isGroup(source)) return { incarnation: await source.outbox.incarnation(), shardIncarnations: null };
  const oneOfEach = new Map(source.members.map((member) => [shardOf(source, member), member]));
  const seen = [...oneOfEach.values()].map(async (member): Promise<[Source, Incarnation][]> => {
    const incarnation = await unlessSourceFails(member.outbox.incarnation());
    return incarnation ? [[member, incarnation]] : [];
  });
  return databasesOf(source, (await Promise.all(seen)).flat());
}

const isReplaced = (approved: Incarnation | null | undefined, now: Incarnation | null): boolean =>
  !!approved && !!now && eventBetween(approved, now) === 'replaced';

/** Whether these are the databases that the policy was approved for. If one is another, the approval is withdrawn. */
export async function confirmDatabases(
  context: Context,
  source: SourceOrGroup,
  policy: ApprovedPolicy,
  { incarnation, shardIncarnations: shards }: Databases,
): Promise<boolean> {
  const isOther =
    isReplaced(policy.incarnation, incarnation) ||
    Object.entries(shards ?? {}).some(([shard, now]) =>
      isReplaced(new Map(Object.entries(policy.shardIncarnations ?? {})).get(shard), now),
    );
  if (!isOther) {
    const known = {
      incarnation: policy.incarnation ?? incarnation,
      shardIncarnations: shards && { ...shards, ...policy.shardIncarnations },
    };
    await context.store.update(policies).set(known).where(ofPolicy(policy));
    return true;
  }
  // A member's rule of automatic replay would come back from its group's approval.
  await context.store
    .delete(policies)
    .where(and(isSourceOrItsGroup(policies.sourceId, source.id), eq(policies.name, policy.name)));
  await recordAudit(context, {
    action: 'policy.voided',
    source: source.name,
    reason: "The source's URL leads to another database than when the policy was approved.",
  });
  return false;
}
