import { sql } from 'drizzle-orm';
import { describeColumnProblem } from '@/contract/column-problem';
import { isLong, type StoredText } from '@/contract/long-text';
import type { BatchResult, BatchWork, BeforeImage } from '@/outbox/batches';
import { findMisfits } from '@/outbox/postgres/changes/column-misfits';
import { readFingerprints } from '@/outbox/postgres/changes/locate-rows';
import { type Assignment, type PlannedChange, refuse } from '@/outbox/postgres/changes/planned-change';
import { callStatement } from '@/outbox/postgres/changes/statements';
import { insertRows } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { PostgresError } from '@/outbox/postgres/postgres-error';
import { commaList } from '@/outbox/postgres/sql';
import { readStaged, stageIfLong } from '@/outbox/postgres/staged-texts';
import { SourceError } from '@/outbox/source-error';
import { findInTable } from './in-table';
import { resendRepublishes } from './postgres-resending';
import { isCopied, resentValues, textOfValue } from './resent-values';
import { rowNumber, rowSetOf } from './row-set';

type Resend = Extract<BatchWork, { type: 'resend' }>;

/** Refuses a batch that would do what its dry run did not show, since the table can change after the approval. */
async function checkTable(
  transaction: Transaction,
  planned: PlannedChange,
  { convert, mayRepublish }: Resend,
  images: BeforeImage[],
): Promise<void> {
  const { table } = planned.scope;
  if (!mayRepublish && (await resendRepublishes(transaction, planned)))
    refuse(
      `${table.name} has joined a publication since the dry run, so these rows would be published there too.`,
    );
  const rows = images.map(({ row }) => row);
  const misfits = await findMisfits(transaction, table, Object.keys(rows[0] ?? {}), rows, convert);
  if (misfits.length > 0)
    refuse(
      `${table.name} has changed since the dry run. ${misfits.map(describeColumnProblem).join(' ')} Start a new dry run for the remaining rows.`,
    );
}

/** An archived row cannot be locked, and under a new key nothing else would keep two resends from both inserting it. */
async function lockResends(transaction: Transaction, { scope }: PlannedChange): Promise<void> {
  const name = `outbox-console resend ${scope.table.oid}`;
  const [lock] = await transaction.rows<{ held: boolean }>(
    sql`select pg_try_advisory_xact_lock(hashtextextended(${name}::text, 0)) as held`,
  );
  if (!lock?.held) throw new SourceError('Another resend is inserting archived rows.', 'unavailable');
}

/** Each row's text for each of the values. */
async function evaluate(
  transaction: Transaction,
  { scope }: PlannedChange,
  values: Assignment[],
  images: BeforeImage[],
): Promise<StoredText[][]> {
  const given = values.filter((value) => !isCopied(value));
  const hasLongTexts = images.some(({ row }) => Object.values(row).some(isLong));
  const texts = given
    .map(textOfValue)
    .map((text) => (hasLongTexts ? stageIfLong(text, sql`${rowNumber}::text`) : text));
  const set = await rowSetOf(transaction, scope.table, images, texts);
  const answers = await transaction.texts(sql`select ${commaList(texts)} from ${set} order by ${rowNumber}`);
  return images.map(({ row }, index) =>
    values.map((value) => {
      if (isCopied(value)) return row[value.column.name] ?? null;
      const text = answers[index]?.[given.indexOf(value)] ?? null;
      return hasLongTexts && text !== null ? readStaged(transaction, text) : text;
    }),
  );
}

/** Inserts archived rows that have the same columns, in the order given, as the replay would have left them. */
export async function insertArchived(
  transaction: Transaction,
  mapping: Mapping,
  planned: PlannedChange,
  work: Resend,
  all: BeforeImage[],
): Promise<BatchResult> {
  const { scope, insertion, call, notify } = planned;
  if (insertion) await lockResends(transaction, planned);
  await checkTable(transaction, planned, work, all);
  const reasons = await findInTable(transaction, mapping, planned, all);
  const skipped = [...reasons].map(([id, reason]) => ({ id, reason }));
  const images = all.filter(({ id }) => !reasons.has(id));
  if (!images[0]) return { rows: [], beforeImages: [], skipped, locked: [] };

  const { table, values } = resentValues(planned, images[0].row);
  const texts = await evaluate(transaction, planned, values, images);
  const inserted = await insertRows(
    transaction,
    table,
    values.map(({ column }) => column),
    texts,
  );
  const ids = inserted.map(({ id }) => id);
  if (call) await transaction.rows(callStatement(table, call, ids));
  if (notify) await transaction.rows(sql`select pg_notify(${notify.channel}, ${notify.payload})`);
  const found = await readFingerprints(transaction, scope.table, insertion ? [] : ids);
  if (!insertion && images.some(({ id }, row) => id !== ids[row]))
    throw new PostgresError(`The row would get another key in ${table.name} than it had.`, '23000');
  return {
    rows: images.map(({ id }, row) => ({
      id,
      oldVersion: null,
      newVersion: found.get(id)?.version ?? null,
      inserted: insertion && inserted[row],
    })),
    digests: [...found].map(([id, { digest }]) => [id, digest]),
    beforeImages: images,
    skipped,
    locked: [],
  };
}
