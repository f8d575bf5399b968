// A group's rule is approved once, and runs in each member by itself: a cause may be over in one and not in another.
import { and, eq, gte } from 'drizzle-orm';
import { type Context, inTransaction } from '@/core/context';
import {
  type ApprovedPolicy,
  findApproval,
  lockPolicies,
  readApprovals,
  retentionName,
} from '@/core/policies/approval';
import { shardOf } from '@/core/policies/databases';
import { connectionHashOf } from '@/core/sources/binding';
import { type Group, isGroup, type SourceOrGroup } from '@/core/sources/source';
import { policies } from '@/db/schema/retention';
import { isSourceOrItsMember } from '@/db/schema/sources';
import { rulesOf } from './rules';

async function passRule(context: Context, group: Group, approval: ApprovedPolicy): Promise<void> {
  const { name, approvedBy, approvedAt, mostRows, shardIncarnations } = approval;
  const passed = await context.store
    .select({ id: policies.sourceId })
    .from(policies)
    .where(
      and(
        isSourceOrItsMember(policies.sourceId, group.id),
        eq(policies.name, name),
        gte(policies.approvedAt, approvedAt),
      ),
    );
  const haveIt = new Set(passed.map(({ id }) => id));
  const incarnations = new Map(Object.entries(shardIncarnations ?? {}));
  for (const member of group.members.filter(({ id }) => !haveIt.has(id))) {
    const own = {
      hash: rulesOf(context, member).find((rule) => rule.name === name)?.hash ?? '',
      connectionHash: connectionHashOf(context, member),
      incarnation: incarnations.get(shardOf(group, member)) ?? null,
      approvedBy,
      approvedAt,
      mostRows,
      dueAt: context.now(),
      latestRun: [],
      reading: null,
    };
    await context.store
      .insert(policies)
      .values({ sourceId: member.id, name, ...own })
      .onConflictDoUpdate({ target: [policies.sourceId, policies.name], set: own });
  }
}

/** Gives the group's approvals to each member that has not had them. */
export function passRulesToMembers(outer: Context, group: Group): Promise<void> {
  return inTransaction(outer, async (context) => {
    await lockPolicies(context, group);
    for (const approval of await readApprovals(context, [group]))
      if (approval.name !== retentionName) await passRule(context, group, approval);
  });
}

/** A group's approval, with the runs and the readings of its members together. */
function withMembers(approval: ApprovedPolicy, ofMembers: ApprovedPolicy[]): ApprovedPolicy {
  const own = ofMembers.filter(({ name }) => name === approval.name);
  const readings = own.flatMap(({ reading }) => reading ?? []);
  const [oldest] = readings.toSorted((a, b) => a.at.localeCompare(b.at));
  const sumOf = (name: 'ready' | 'exhausted' | 'outOfOrder'): number =>
    readings.reduce((sum, one) => sum + one[name], 0);
  return {
    ...approval,
    run: own.flatMap(({ run }) => run),
    dueAt: own.flatMap(({ dueAt }) => dueAt ?? []).sort((a, b) => a.getTime() - b.getTime())[0] ?? null,
    reading: oldest
      ? {
          ...oldest,
          ready: sumOf('ready'),
          exhausted: sumOf('exhausted'),
          outOfOrder: sumOf('outOfOrder'),
          failures: Math.max(...readings.map(({ failures }) => failures)),
          restsUntil: null,
          problem: readings.find(({ problem }) => problem)?.problem ?? null,
        }
      : null,
  };
}

/** The approval of one of a source's rules. */
export async function findRuleApproval(
  context: Context,
  source: SourceOrGroup,
  name: string,
): Promise<ApprovedPolicy | undefined> {
  const approval = await findApproval(context, source, name);
  return approval && isGroup(source)
    ? withMembers(approval, await readApprovals(context, source.members))
    : approval;
}
