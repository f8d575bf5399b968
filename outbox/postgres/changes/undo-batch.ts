import { sql } from 'drizzle-orm';
import type { ChangeSummary, Image } from '@/contract/change-summary';
import { describeColumnProblem } from '@/contract/column-problem';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { isLong } from '@/contract/long-text';
import { type BatchResult, type BatchWork, joinResults } from '@/outbox/batches';
import { readColumnsVersion, type Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { storedName } from '@/outbox/postgres/stored-sql';
import { cameFromArchive, columnsPutBack, leftBehind, type Misfit, type Origin } from '@/outbox/undoing';
import { findMisfits } from './column-misfits';
import { refuseCascades } from './plan-change';
import { applySteps, type Steps } from './steps';
import { applyUndo, planUndo, republishes, takingSteps, type Undo } from './undo';

/** The images are of one chunk, and so have the same columns. */
export async function findUndoMisfits(
  transaction: Transaction,
  home: Table,
  original: ChangeSummary,
  images: Image[],
  convert: Record<string, string>,
): Promise<Misfit[]> {
  const [first] = images;
  return first
    ? findMisfits(transaction, home, columnsPutBack(original, Object.keys(first)), images, convert)
    : [];
}

/** Refuses a batch that would do what its dry run did not show, since the table can change after the approval. */
export async function planUndoBatch(
  transaction: Transaction,
  settings: SourceSettings,
  { original, origins, convert, mayRepublish, checkedColumns }: Extract<BatchWork, { type: 'undo' }>,
): Promise<Undo> {
  // The batch began by locking the table that the rows are in now. The columns of the one they go to must stay too.
  if (original.into) await transaction.rows(sql`select from ${storedName(original.table.name)} limit 0`);
  const undo = await planUndo(transaction, original);
  if (!mayRepublish && (await republishes(transaction, settings, undo))) {
    throw new ConsoleError(
      'not-supported',
      `${undo.home.name} has joined a publication since the dry run, so these rows would be published again.`,
    );
  }
  // Checking the values costs as much as writing them.
  if (checkedColumns === (await readColumnsVersion(transaction, [undo.home.name]))) return undo;
  const images = origins.filter((origin) => !cameFromArchive(origin)).map(({ image }) => image);
  const misfits = await findUndoMisfits(transaction, undo.home, original, images, convert);
  if (misfits.length > 0) {
    throw new ConsoleError(
      'not-supported',
      `${undo.home.name} has changed since the dry run. ${misfits.map(describeColumnProblem).join(' ')} Start a new dry run for the remaining rows.`,
    );
  }
  return undo;
}

export const deletingSteps = (undo: Undo): Steps => ({ ...takingSteps(undo), taking: 'delete' });

export async function applyUndoBatch(
  transaction: Transaction,
  undo: Undo,
  origins: Origin[],
): Promise<BatchResult> {
  const resent = origins.filter(cameFromArchive);
  if (resent.length === 0) return applyUndo(transaction, undo, origins);
  await refuseCascades(transaction, undo.current);
  const stagesLongTexts = resent.some(({ image }) => Object.values(image).some(isLong));
  const targets = resent.map((origin) => ({ ...leftBehind(origin), aggregate: null }));
  return joinResults([
    await applySteps(transaction, { ...deletingSteps(undo), stagesLongTexts }, targets),
    await applyUndo(
      transaction,
      undo,
      origins.filter((origin) => !cameFromArchive(origin)),
    ),
  ]);
}
