import { sql } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import { startOf } from '@/contract/long-text';
import type { BeforeImage } from '@/outbox/batches';
import { longestSampleText, type SampleRow } from '@/outbox/changes';
import { planChange } from '@/outbox/postgres/changes/plan-change';
import { type PlannedChange, refuse } from '@/outbox/postgres/changes/planned-change';
import { describePlan } from '@/outbox/postgres/changes/postgres-changes';
import { insertStatement } from '@/outbox/postgres/changes/statements';
import type { Transaction } from '@/outbox/postgres/connection';
import { aggregateOf, placeOf, typeLabel } from '@/outbox/postgres/dry-run/candidates';
import type { Mapping } from '@/outbox/postgres/mapping';
import { publishesInserts } from '@/outbox/postgres/side-effects';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { render } from '@/outbox/postgres/sql';
import { timeText } from '@/outbox/postgres/time';
import type { ArchivedCandidate, Resending, ResendPlan } from '@/outbox/resending';
import { isSourceError, SourceError } from '@/outbox/source-error';
import { ask } from './ask';
import { findInTable } from './in-table';
import { isCopied, resentValues, textOfValue } from './resent-values';
import { rowSetOf } from './row-set';

export async function resendRepublishes(
  transaction: Transaction,
  { scope, insertion }: PlannedChange,
): Promise<boolean> {
  return !insertion && (await publishesInserts(transaction, scope.table));
}

async function plan(transaction: Transaction, mapping: Mapping, planned: PlannedChange): Promise<ResendPlan> {
  if (planned.call && mapping.settings.relay.reads === 'wal')
    refuse(
      'This source resends through a function, which needs the row back in the table, and its WAL relay would publish that insert too. Restore the rows instead: that sends them once.',
    );
  const { table, values } = resentValues(planned);
  const own = await describePlan(
    transaction,
    planned,
    true,
    planned.insertion ? [] : [{ table, name: 'INSERT' }],
  );
  const insert = insertStatement(
    table,
    values.map(({ column }) => column),
    [],
  );
  const how = planned.call ? 'as it was, and then handed to the function' : 'with these values set';
  return {
    ...own,
    statements: [...new Set([...own.statements, render(insert).text])],
    description: `${own.description}\n\nINSERT INTO ${table.name} -- each archived row, ${how}`,
    republishes: await resendRepublishes(transaction, planned),
  };
}

async function readCandidates(
  transaction: Transaction,
  mapping: Mapping,
  planned: PlannedChange,
  images: BeforeImage[],
): Promise<ArchivedCandidate[]> {
  const { rows, doubt } = await ask(transaction, planned.scope, images, (scope) => ({
    values: [
      typeLabel(scope),
      aggregateOf(scope),
      timeText(scope.columns.createdAt),
      sql`${placeOf(scope)}::text`,
    ],
    condition: sql`true`,
  }));
  if (rows.length < images.length)
    throw new SourceError(`Some archived rows cannot be read. ${doubt}.`, 'schemaChanged');
  const candidates = rows.map(([type = null, aggregate = null, createdAt = null, place], row) => ({
    id: images[row]?.id ?? '',
    type,
    aggregate,
    createdAt,
    place: JSON.parse(place ?? '') as ArchivedCandidate['place'],
  }));
  const messages = candidates.map(({ id, place }) => ({ id, messageId: place.messageId }));
  const reasons = await findInTable(transaction, mapping, planned, messages);
  return candidates.map((candidate) => ({ ...candidate, leftOut: reasons.get(candidate.id) ?? null }));
}

async function readSample(
  transaction: Transaction,
  planned: PlannedChange,
  image: BeforeImage,
): Promise<SampleRow> {
  const sample: SampleRow = { id: image.id, type: image.type, texts: {}, written: [] };
  for (const value of resentValues(planned, image.row).values.filter((one) => !isCopied(one))) {
    const { name } = value.column;
    const shown = sql`left(${textOfValue(value)}, ${longestSampleText}::int)`;
    const text = await transaction
      .savepoint(async () => {
        const set = await rowSetOf(transaction, planned.scope.table, [image], [shown]);
        return (await transaction.texts(sql`select ${shown} from ${set}`))[0]?.[0];
      })
      .catch((error: unknown) => {
        // Only a write can tell, as for nextval().
        if (isSourceError(error) && error.failure !== 'unreachable') return undefined;
        throw error;
      });
    sample.texts[name] = await startOf(image.row[name] ?? null, longestSampleText);
    sample.written.push({ column: name, text });
  }
  return sample;
}

export function postgresResending({ read }: SourceDatabase): Resending {
  return {
    plan: (change) =>
      read(async (transaction, mapping) =>
        plan(transaction, mapping, await planChange(transaction, mapping, change)),
      ),
    candidates: (change, images) =>
      read(
        async (transaction, mapping) =>
          readCandidates(transaction, mapping, await planChange(transaction, mapping, change), images),
        { statementMs: minute },
      ),
    sample: (change, image) =>
      read(async (transaction, mapping) =>
        readSample(transaction, await planChange(transaction, mapping, change), image),
      ),
  };
}
