import { and, desc, eq, gt, inArray, sql } from 'drizzle-orm';
import { reconciliationEndpoints, type UnconsumedMessage } from '@/contract/api/reconciliation';
import { ConsoleError } from '@/contract/errors';
import { kindsThat } from '@/contract/kinds';
import { joinMemberId } from '@/contract/member-id';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup, membersOf } from '@/core/sources/source';
import { operationRows, operations } from '@/db/schema/operations';
import { unconsumedMessages } from '@/db/schema/reconciliation';
import type { SourceId } from '@/db/schema/sources';
import { readSubjects } from './readings';

type Row = { sourceId: SourceId; id: string };

const keyOf = ({ sourceId, id }: Row): string => JSON.stringify([sourceId, id]);

/** The latest resend of each of these rows that has had one. */
async function readResends(
  { store }: Context,
  rows: Row[],
): Promise<Map<string, UnconsumedMessage['resent']>> {
  const resends = await store
    .selectDistinctOn([operations.sourceId, operationRows.id], {
      sourceId: operations.sourceId,
      id: operationRows.id,
      operation: operations.id,
      at: operations.startedAt,
    })
    .from(operationRows)
    .innerJoin(operations, eq(operations.number, operationRows.operationNumber))
    .where(
      and(
        inArray(
          operationRows.id,
          rows.map(({ id }) => id),
        ),
        eq(operationRows.status, 'applied'),
        inArray(operations.sourceId, [...new Set(rows.map(({ sourceId }) => sourceId))]),
        eq(operations.state, 'sent'),
        inArray(operations.kind, kindsThat('followsDelivery')),
      ),
    )
    .orderBy(operations.sourceId, operationRows.id, desc(operations.number));
  return new Map(
    resends.map(({ operation, at, ...row }) => [
      keyOf(row),
      at ? { operation, at: at.toISOString() } : undefined,
    ]),
  );
}

export const listUnconsumed = defineAction(
  reconciliationEndpoints.listUnconsumed,
  async (context, { name, inbox: inboxName, limit, cursor }) => {
    const source = requireSourceOrGroup(context, name);
    if (!Object.hasOwn(source.settings.inboxes, inboxName))
      throw new ConsoleError('not-found', `The source ${name} has no inbox named ${inboxName}.`);
    const { inboxes } = await readSubjects(context, membersOf(source));
    const compared = new Map(
      inboxes
        .filter((one) => one.name === inboxName && one.reading?.result)
        .map((one) => [one.source.id, one.source]),
    );
    const { sequence, sourceId, inbox, id, type, sentAt, purgedBy, isGone } = unconsumedMessages;
    const isArchived = sql<boolean>`${operations.archive} and ${operations.expiredBesides} is distinct from ''`;
    const rows = await context.store
      .select({ sequence, sourceId, id, type, sentAt, purge: operations.id, isArchived })
      .from(unconsumedMessages)
      .leftJoin(operations, and(eq(operations.id, purgedBy), isGone))
      .where(
        and(inArray(sourceId, [...compared.keys()]), eq(inbox, inboxName), gt(sequence, Number(cursor ?? 0))),
      )
      .orderBy(sequence)
      .limit(limit + 1);
    const resends = await readResends(context, rows);
    const shownId = (row: Row): string =>
      isGroup(source) ? joinMemberId(compared.get(row.sourceId)?.member ?? '', row.id) : row.id;
    return {
      items: rows.slice(0, limit).map(({ type, sentAt, purge, isArchived, ...row }): UnconsumedMessage => ({
        id: shownId(row),
        type,
        sentAt,
        removed: purge === null ? undefined : { as: isArchived ? 'archived' : 'purged', operation: purge },
        resent: resends.get(keyOf(row)),
      })),
      nextCursor: rows.length > limit ? String(rows[limit - 1]?.sequence) : null,
    };
  },
);
