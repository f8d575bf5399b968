// What a batch's rows say of whether it committed. It was atomic, so one row that shows either outcome decides.
import { isLong } from '@/contract/long-text';
import type { State } from '@/contract/states';
import type { BeforeImage, RecordedBatch, Settlement } from '@/outbox/batches';
import { longestSampleText, type RowText } from '@/outbox/changes';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { readRowTexts } from '@/outbox/postgres/dry-run/samples';
import { hasIdIn } from '@/outbox/postgres/keys';
import { type Mapping, stateOf } from '@/outbox/postgres/mapping';
import { cameFromArchive } from '@/outbox/undoing';
import { describeReference, readByIds, readFingerprints, readVersions } from './locate-rows';

/** How many of a batch's rows are in the table: at all, at their old version, with the values that it wrote, and at its version too. */
type Found = Record<'rows' | 'unchanged' | 'withNewValues' | 'asWritten', number>;

/** A sweep's batch has too many rows to hash in one statement. */
const rowsAtOnce = 5000;

async function countFound(
  transaction: Transaction,
  table: Table,
  { rows, digests: recorded }: Pick<RecordedBatch, 'rows' | 'digests'>,
): Promise<Found> {
  const digests = new Map(recorded);
  const found = { rows: 0, unchanged: 0, withNewValues: 0, asWritten: 0 };
  for (let start = 0; start < rows.length; start += rowsAtOnce) {
    const page = rows.slice(start, start + rowsAtOnce);
    const fingerprints = await readFingerprints(
      transaction,
      table,
      page.map(({ id }) => id),
    );
    found.rows += fingerprints.size;
    for (const { id, oldVersion, newVersion } of page) {
      const now = fingerprints.get(id);
      if (!now) continue;
      if (now.version === oldVersion) found.unchanged += 1;
      if (now.digest !== digests.get(id)) continue;
      found.withNewValues += 1;
      if (now.version === newVersion) found.asWritten += 1;
    }
  }
  return found;
}

export async function judgeByVersions(
  transaction: Transaction,
  { changeSummary, rows, digests }: RecordedBatch,
): Promise<Settlement> {
  const { action } = changeSummary;
  const table = await describeReference(transaction, changeSummary.table);
  // An insert leaves the selected rows as they were, so only the new ones can tell.
  const found = await countFound(transaction, table, { rows: action === 'insert' ? [] : rows, digests });
  if (found.unchanged > 0) return 'notCommitted';
  if (found.asWritten > 0) return 'applied';

  if (changeSummary.into) {
    const inserted = rows.flatMap((row) => row.inserted ?? []);
    const into = await describeReference(transaction, changeSummary.into);
    const insertedVersions = await readVersions(
      transaction,
      into,
      inserted.map(({ id }) => id),
    );
    if (inserted.some(({ id, version }) => insertedVersions.get(id) === version)) return 'applied';
  }
  // A key with another `xmin` could be our delete followed by someone's insert. "Unknown" keeps the before-images.
  return action === 'delete' && found.rows === 0 ? 'applied' : 'unknown';
}

/** Enough rows that one of them is likely to be as the dump had it. */
const rowsCompared = 200;

/** Whether any of these rows is in the table with the very values that it had before the batch. */
async function hasBeforeImage(
  transaction: Transaction,
  table: Table,
  images: BeforeImage[],
): Promise<boolean> {
  const compared = images.slice(0, rowsCompared);
  const ids = compared.map(({ id }) => id);
  const found = await readRowTexts(transaction, { table, columns: {} }, hasIdIn(table, ids), ids.length);
  const isAsBefore = ({ id, texts }: RowText): boolean =>
    Object.entries(compared.find((image) => image.id === id)?.row ?? {}).every(([name, text]) => {
      if (isLong(text) || !Object.hasOwn(texts, name)) return true;
      return (
        texts[name] ===
        (text && [...text.slice(0, 2 * longestSampleText)].slice(0, longestSampleText).join(''))
      );
    });
  return found.some(isAsBefore);
}

/** For rows that were dumped and loaded again, whose versions are all new. */
export async function judgeByValues(
  transaction: Transaction,
  mapping: Mapping,
  batch: RecordedBatch,
): Promise<Settlement> {
  const { changeSummary, rows, state } = batch;
  // The keys of inserted rows may since have been given to others.
  if (changeSummary.action === 'insert') return 'unknown';
  const table = await describeReference(transaction, changeSummary.table);
  const found = await countFound(transaction, table, batch);
  if (found.withNewValues > 0) return 'applied';

  // Rows that were resent from the archive may be absent because the relay has taken them.
  if (changeSummary.action !== 'undo' && rows.every(cameFromArchive)) return 'unknown';
  const images = await batch.beforeImages();
  if (await hasBeforeImage(transaction, table, images)) return 'notCommitted';
  // A restore of deleted rows.
  if (rows.every(({ oldVersion }) => oldVersion === null)) return found.rows > 0 ? 'applied' : 'notCommitted';
  if (rows.every(({ newVersion }) => newVersion === null)) {
    if (found.rows === 0) return 'applied';
    return images.length === 0 && found.rows === rows.length ? 'notCommitted' : 'unknown';
  }
  // The relay takes a row out of these states only after someone has replayed it.
  if (changeSummary.action === 'undo' || (state !== 'dead' && state !== 'discarded')) return 'unknown';
  const ids = rows.map(({ id }) => id);
  const states = await readByIds<State | null>(transaction, table, ids, stateOf(mapping, table));
  return [...states.values()].includes('sent') ? 'applied' : 'unknown';
}
