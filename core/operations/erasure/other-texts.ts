// The places in the store, besides operations and chunks, where a person's words can be.
import { and, eq, type SQL, sql } from 'drizzle-orm';
import { erasedMark } from '@/contract/masking';
import { erasableDetails } from '@/core/audit/texts';
import type { Context } from '@/core/context';
import { readAnswer } from '@/core/idempotency';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { idempotencyKeys } from '@/db/schema/access';
import { alerts, notices, receiverFailures, resolvedAlerts, silences } from '@/db/schema/alerts';
import { gatheredRows } from '@/db/schema/archive';
import { auditEntries, auditTexts } from '@/db/schema/audit';
import { causeReadings } from '@/db/schema/causes';
import { findingPeriods, healthReadings } from '@/db/schema/health';
import { operationRows, operations } from '@/db/schema/operations';
import { reports } from '@/db/schema/reports';
import { reconciliations, unconsumedMessages } from '@/db/schema/reconciliation';
import { policies } from '@/db/schema/retention';
import { sources } from '@/db/schema/sources';
import type { Mentions } from './mentions';
import { countRows, deleteMentioning, markMentions, type Place } from './places';
import { isSourceOrItsGroup } from '@/db/schema/sources';

const frozenRowTexts: Place = (context, { sourceId }, mentions) => {
  const { operationNumber, position, aggregate, skipReason, outcomeDetail } = operationRows;
  type Found = { number: number; position: number; texts: (string | null)[] };
  return countRows<Found>(
    context,
    sql`select ${operationNumber} as number, ${position}, array[${aggregate}, ${skipReason}, ${outcomeDetail}] as texts from ${operationRows}
      where coalesce(${aggregate}, ${skipReason}, ${outcomeDetail}) is not null
        and ${operationNumber} in (select number from ${operations} where source = ${sourceId})`,
    async (store, row) => {
      if (!mentions.areIn(row.texts)) return false;
      const [aggregate, skipReason, outcomeDetail] = row.texts.map((text) => text && mentions.erase(text));
      await store
        .update(operationRows)
        .set({ aggregate, skipReason, outcomeDetail })
        .where(and(eq(operationNumber, row.number), eq(position, row.position)));
      return true;
    },
  );
};

/** A crash can leave these behind. None is deleted, since it may belong to a dry run of another source. */
const gatheredAggregates: Place = (context, _, mentions) =>
  countRows<{ gathering: string; id: string; aggregate: string | null }>(
    context,
    sql`select gathering, id, "row" ->> 'aggregate' as aggregate from ${gatheredRows}`,
    async (store, { gathering, id, aggregate }) => {
      if (!mentions.areIn(aggregate)) return false;
      await store
        .update(gatheredRows)
        .set({ row: sql`"row" || jsonb_build_object('aggregate', ${erasedMark}::text)` })
        .where(and(eq(gatheredRows.gathering, gathering), eq(gatheredRows.id, id)));
      return true;
    },
  );

/** A repeat of such a request is then told to check whether it took effect. It does not run again. */
export const keptAnswers: Place = (context, _, mentions) =>
  countRows<{ answer: string }>(
    context,
    sql`select answer from ${idempotencyKeys} where answer is not null`,
    async (store, { answer }) => {
      if (!mentions.areIn(readAnswer(context, answer))) return false;
      await store.update(idempotencyKeys).set({ answer: null }).where(eq(idempotencyKeys.answer, answer));
      return true;
    },
  );

const ofSourceOrNone = ({ sourceId }: StoredOperation): SQL =>
  isSourceOrItsGroup(sql`coalesce(source_id, source, ${sourceId})`, sourceId);

const auditTextsAmong = (entries: (erasure: StoredOperation) => SQL): Place =>
  deleteMentioning(
    auditTexts,
    [auditTexts.sequence, auditTexts.field],
    sql`${auditTexts.value}`,
    (erasure) => sql`sequence in (select sequence from ${auditEntries} where ${entries(erasure)})`,
  );

export const ownAuditTexts = auditTextsAmong(({ id }) => sql`operation = ${id}`);

/** Caches, which are read from the source again, and groups' readings, which are merged again. */
const caches: Place = async ({ store }) => {
  await store.delete(reports);
  await store.delete(causeReadings);
  await store.delete(healthReadings).where(sql`source in (select group_id from ${sources})`);
  return 0;
};

const ofSource = ({ sourceId }: StoredOperation): SQL => isSourceOrItsGroup(sql`source`, sourceId);

const places: Place[] = [
  frozenRowTexts,
  auditTextsAmong(ofSourceOrNone),
  keptAnswers,
  deleteMentioning(healthReadings, [healthReadings.sourceId], sql`array[summary, detail, memory]`, ofSource),
  deleteMentioning(
    reconciliations,
    [reconciliations.sourceId, reconciliations.kind, reconciliations.name],
    sql`json_build_array(result -> 'rows', problem)`,
    ofSource,
  ),
  deleteMentioning(
    unconsumedMessages,
    [unconsumedMessages.sourceId, unconsumedMessages.inbox, unconsumedMessages.id],
    sql`message_id`,
    ofSource,
  ),
  gatheredAggregates,
  ...[
    alerts.condition,
    resolvedAlerts.condition,
    findingPeriods.finding,
    notices.notice,
    notices.problem,
    receiverFailures.answer,
    silences.reason,
    policies.reading,
  ].map(markMentions),
  caches,
];

/** Returns how many texts it erased. */
export async function eraseOtherTexts(
  context: Context,
  erasure: StoredOperation,
  mentions: Mentions,
): Promise<number> {
  let count = 0;
  for (const place of places) count += await place(context, erasure, mentions);
  return count;
}

/** The first release signed its texts into the chain, where they must stay. */
export const countReleasedEntries: Place = (context, erasure, mentions) =>
  countRows<{ reason: string | null; detail: string }>(
    context,
    sql`select reason, detail from ${auditEntries} where source_id is null and ${ofSourceOrNone(erasure)}`,
    (_, { reason, detail }) => {
      const parts = JSON.parse(detail) as Record<string, unknown>;
      return mentions.areIn([reason, ...erasableDetails.map((key) => parts[key])]);
    },
  );
