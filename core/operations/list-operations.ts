import { and, desc, eq, gt, gte, inArray, isNotNull, isNull, lt, not, or, type SQL, sql } from 'drizzle-orm';
import { operationEndpoints } from '@/contract/api/operations';
import { sourcesWithRole } from '@/contract/roles';
import { defineAction } from '@/core/action';
import { type Context, visibleSources } from '@/core/context';
import { operationRows, operations } from '@/db/schema/operations';
import { isSourceNamed } from '@/db/schema/sources';
import { summarizeOperation } from './describe-operation';
import { didNotWork, isVisible, operationColumns, wasRejected } from './stored-operation';
import { openStatuses } from './transitions';
import { splitMemberId } from '@/contract/member-id';

function needsAttention({ actor }: Context): SQL | undefined {
  const approvable = actor.type === 'user' ? sourcesWithRole(actor, 'approver') : [];
  const awaitsCaller =
    actor.type === 'user' && approvable?.length !== 0
      ? and(
          approvable ? isSourceNamed(operations.sourceId, approvable) : undefined,
          eq(operations.status, 'awaitingApproval'),
          sql`${operations.requesterId} is distinct from ${actor.id}`,
          sql`not ${operations.approvals} @> ${JSON.stringify([{ userId: actor.id }])}::text::jsonb`,
        )
      : undefined;
  return or(
    awaitsCaller,
    didNotWork,
    actor.type === 'user' ? and(wasRejected, eq(operations.requesterId, actor.id)) : undefined,
    eq(operations.status, 'paused'),
    and(isNotNull(operations.brokenGlass), isNull(operations.review)),
  );
}

/** A part is listed only under its member's name, or to a person who cannot see its parent. */
function isListed({ actor, sources }: Context, source: string | undefined, view: string): SQL | undefined {
  const isPart = isNotNull(operations.parentId);
  if (view === 'attention') return not(isPart);
  const isRequestedPart = and(isPart, isNotNull(operations.submittedAt), gt(operations.selected, 0));
  const named = source === undefined ? (visibleSources(actor) ?? []) : [source];
  const members = named.filter((name) => {
    const group = sources.get(name)?.group;
    return group !== undefined && !named.includes(group);
  });
  return or(
    not(isPart),
    members.length > 0 ? and(isRequestedPart, isSourceNamed(operations.sourceId, members)) : undefined,
  );
}

function selectedInGroup(context: Context, group: string, groupId: string): SQL {
  const { member = '', id = '' } = splitMemberId(groupId) ?? {};
  const found = context.store
    .select({ id: sql`coalesce(${operations.parentId}, ${operations.id})` })
    .from(operations)
    .where(and(isSourceNamed(operations.sourceId, [`${group}.${member}`]), selectedMessage(context, id)));
  return inArray(operations.id, found);
}

function selectedMessage({ store }: Context, id: string): SQL | undefined {
  const numbers = store
    .select({ number: operationRows.operationNumber })
    .from(operationRows)
    .where(or(eq(operationRows.id, id), eq(operationRows.newId, id)));
  return and(isNotNull(operations.submittedAt), inArray(operations.number, numbers));
}

function undoes(id: string): SQL | undefined {
  return and(isNotNull(operations.submittedAt), sql`${operations.selection} ->> 'operation' = ${id}`);
}

function ranSince(time: Date): SQL | undefined {
  return and(
    isNotNull(operations.startedAt),
    or(isNull(operations.finishedAt), gte(operations.finishedAt, time)),
  );
}

export const listOperations = defineAction(operationEndpoints.listOperations, async (context, input) => {
  const { source, kind, status, view, message, limit, cursor } = input;
  const views = {
    all: undefined,
    open: inArray(operations.status, openStatuses),
    attention: needsAttention(context),
  };
  const group = context.groups.get(source ?? '');
  const ofMessage =
    message === undefined
      ? undefined
      : group
        ? selectedInGroup(context, group.name, message)
        : selectedMessage(context, message);
  const rows = await context.store
    .select(operationColumns)
    .from(operations)
    .where(
      and(
        isVisible(context),
        isListed(context, source, view),
        views[view],
        source === undefined ? undefined : isSourceNamed(operations.sourceId, [source]),
        kind && eq(operations.kind, kind),
        status && eq(operations.status, status),
        ofMessage,
        input.undoes === undefined ? undefined : undoes(input.undoes),
        input.ranSince === undefined ? undefined : ranSince(new Date(input.ranSince)),
        cursor === undefined ? undefined : lt(operations.number, sql`${cursor}::bigint`),
      ),
    )
    .orderBy(desc(operations.number))
    .limit(limit + 1);
  const page = rows.slice(0, limit);
  return {
    items: page.map(summarizeOperation),
    nextCursor: rows.length > limit ? String(page.at(-1)?.number) : null,
  };
});
