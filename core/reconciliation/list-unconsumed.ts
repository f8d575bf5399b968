import { and, desc, eq, gt, inArray, sql } from 'drizzle-orm';
import { reconciliationEndpoints, type UnconsumedMessage } from '@/contract/api/reconciliation';
import { ConsoleError } from '@/contract/errors';
import { kindsThat } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { type Context, requireSource } from '@/core/context';
import { operationRows, operations } from '@/db/schema/operations';
import { unconsumedMessages } from '@/db/schema/reconciliation';
import { type Inbox, readSubjects } from './readings';
import { ofInbox } from './unconsumed';

/** The latest resend of each of these rows that has had one. */
async function readResends(
  { store }: Context,
  { source }: Inbox,
  ids: string[],
): Promise<Map<string, UnconsumedMessage['resent']>> {
  const resends = await store
    .selectDistinctOn([operationRows.id], {
      id: operationRows.id,
      operation: operations.id,
      at: operations.startedAt,
    })
    .from(operationRows)
    .innerJoin(operations, eq(operations.number, operationRows.operationNumber))
    .where(
      and(
        inArray(operationRows.id, ids),
        eq(operationRows.status, 'applied'),
        eq(operations.sourceId, source.id),
        eq(operations.state, 'sent'),
        inArray(operations.kind, kindsThat('followsDelivery')),
      ),
    )
    .orderBy(operationRows.id, desc(operations.number));
  return new Map(
    resends.map(({ id, operation, at }) => [id, at ? { operation, at: at.toISOString() } : undefined]),
  );
}

export const listUnconsumed = defineAction(
  reconciliationEndpoints.listUnconsumed,
  async (context, { name, inbox: inboxName, limit, cursor }) => {
    const inbox = (await readSubjects(context, [requireSource(context, name)])).inboxes.find(
      (one) => one.name === inboxName,
    );
    if (!inbox) throw new ConsoleError('not-found', `The source ${name} has no inbox named ${inboxName}.`);
    if (!inbox.reading?.result) return { items: [], nextCursor: null };
    const { sequence, id, type, sentAt, purgedBy, isGone } = unconsumedMessages;
    const isArchived = sql<boolean>`${operations.archive} and ${operations.expiredBesides} is distinct from ''`;
    const rows = await context.store
      .select({ sequence, id, type, sentAt, purge: operations.id, isArchived })
      .from(unconsumedMessages)
      .leftJoin(operations, and(eq(operations.id, purgedBy), isGone))
      .where(and(ofInbox(inbox), gt(sequence, Number(cursor ?? 0))))
      .orderBy(sequence)
      .limit(limit + 1);
    const resends = await readResends(
      context,
      inbox,
      rows.map((row) => row.id),
    );
    return {
      items: rows.slice(0, limit).map(({ id, type, sentAt, purge, isArchived }): UnconsumedMessage => ({
        id,
        type,
        sentAt,
        removed: purge === null ? undefined : { as: isArchived ? 'archived' : 'purged', operation: purge },
        resent: resends.get(id),
      })),
      nextCursor: rows.length > limit ? String(rows[limit - 1]?.sequence) : null,
    };
  },
);
