// Quick ways to delete from a plain table, which is sure to have lost each row that its DELETE returns.
import { type SQL, sql } from 'drizzle-orm';
import type { ChangedRow, OnDeleted, OnImage, QuotedImage } from '@/outbox/batches';
import type { Table } from '@/outbox/postgres/catalog';
import type { Slicer } from '@/outbox/postgres/changes/slices';
import { quotedRowTexts, takeStatement } from '@/outbox/postgres/changes/statements';
import { type Steps, takeStatementOf } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';

/** How a list of ids is made one text, and a list again. Parsing JSON would take ten times as long. */
interface Joining {
  sql: SQL;
  split(joined: string): string[];
}

const byComma: Joining = { sql: sql`string_agg(_oc_id, ',')`, split: (joined) => joined.split(',') };

/** Slower, but no text can hold a zero byte. */
const byZeroByte: Joining = {
  sql: sql`encode(string_agg(convert_to(_oc_id, 'UTF8'), decode('00', 'hex')), 'base64')`,
  split: (joined) => Buffer.from(joined, 'base64').toString().split('\0'),
};

const typesWithNoComma = ['smallint', 'integer', 'bigint', 'uuid'];

function joiningFor({ key }: Table): Joining {
  return key.length === 1 && key.every(({ type }) => typesWithNoComma.includes(type)) ? byComma : byZeroByte;
}

/** One answer for all rows costs the console a fraction of one for each. */
export async function deleteWithoutArchive(
  transaction: Transaction,
  steps: Steps,
  guard: SQL,
  slicer: Slicer,
  onDeleted: OnDeleted,
): Promise<ChangedRow[]> {
  const joining = joiningFor(steps.scope.table);
  const [[joinedIds, joinedVersions] = []] = await transaction.texts(sql`
    with _oc_taken as (${takeStatementOf(steps, guard)})
    select ${joining.sql}, string_agg(_oc_version, ',') from _oc_taken`);
  if (!joinedVersions) return [];
  return slicer.asRest(() => {
    const versions = joinedVersions.split(',');
    const ids = joining.split(joinedIds ?? '');
    const rows = ids.map((id, index) => ({ id, oldVersion: versions[index] ?? '', newVersion: null }));
    onDeleted(rows);
    return rows;
  });
}

type Label = string | null;
/** In the order of `takeStatement` and `quotedRowTexts`. */
type QuotedTexts = [
  id: string,
  version: string,
  messageId: Label,
  aggregate: Label,
  type: Label,
  createdAt: Label,
  finishedAt: Label,
  ...values: QuotedImage['values'],
];

/** Hands each before-image over as it arrives, so that it is compressed while the server deletes the next rows. */
export function deleteIntoArchive(
  transaction: Transaction,
  { scope }: Steps,
  guard: SQL,
  onImage: OnImage,
): Promise<ChangedRow[]> {
  const columns = scope.table.columns.map(({ name }) => name);
  const statement = takeStatement(scope.table, 'delete', guard, quotedRowTexts(scope));
  return transaction.convertTexts(statement, (texts: QuotedTexts) => {
    const [id, oldVersion, messageId, aggregate, type, createdAt, finishedAt] = texts;
    const values = texts.slice(-columns.length) as QuotedImage['values'];
    onImage({ id, messageId, aggregate, type, createdAt, columns, values }, finishedAt);
    return { id, oldVersion, newVersion: null };
  });
}
