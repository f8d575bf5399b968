import { type SQL, sql } from 'drizzle-orm';
import type { Image } from '@/contract/change-summary';
import { isLong, type StoredText } from '@/contract/long-text';
import {
  encodeImage,
  type BatchImage,
  type BatchResult,
  type FrozenTarget,
  type HasCause,
  type RowVersion,
} from '@/outbox/batches';
import type { Column, Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Exclusion, exclusionOf, noneOf } from '@/outbox/postgres/dry-run/conditions';
import type { Scope } from '@/outbox/postgres/mapping';
import { errorTextOf } from '@/outbox/postgres/messages/error-text';
import { PostgresError } from '@/outbox/postgres/postgres-error';
import { allOf, isNotTrue } from '@/outbox/postgres/sql';
import { readStaged, stagePieces } from '@/outbox/postgres/staged-texts';
import { type Fingerprints, readByIds, readFingerprints, readVersions } from './locate-rows';
import type { Assignment } from './planned-change';
import { type Cell, guardOf, insertStatement, rowTexts, takeStatement, type Taking } from './statements';

export interface TakenRow {
  id: string;
  version: string;
  before: BatchImage | null;
  finishedAt: string | null;
  /** The texts of `Steps.values`. */
  values: StoredText[];
  /** Read only for `Steps.hasCause`. */
  error: string | null;
}

/** Every change is these steps: take the rows, perhaps alter them, perhaps insert others in their place. */
export interface Steps {
  scope: Scope;
  taking: Taking;
  keepsImages: boolean;
  /** Only for a batch with large rows, since it costs the source a little for every value. */
  stagesLongTexts?: boolean;
  /** `alter` reads the values of the before-images, so they are not encoded. */
  readsImages?: boolean;
  values: Assignment[];
  hasCause?: HasCause;
  /** A row with other `values`. Undefined if it no longer fits. */
  rewrite?(row: TakenRow): TakenRow | undefined;
  /** Returns the rows' fingerprints, if it has them without another read. */
  alter?(rows: TakenRow[]): Promise<Fingerprints | void>;
  insert?(rows: TakenRow[]): Promise<RowVersion[]>;
}

export const skipReasons = {
  gone: 'No longer in the table',
  changed: 'Changed since the dry run',
  vetoed: 'Left as it was by a trigger or a function',
};

/**
 * A row's cause, and whether a patch fits it, can be judged only once it is locked or deleted. So the batch is rolled
 * back, and run without these rows.
 */
export class NoLongerSelected extends Error {
  constructor(readonly ids: string[]) {
    super('Some rows no longer have the selected cause, or no longer fit the change.');
  }
}

/** In the order of `takeStatement` and `rowTexts`. */
type Texts = [id: string, version: string, ...labelsColumnsAndValues: (string | null)[]];
const firstColumn = 7;

export function takeStatementOf(
  { scope, taking, keepsImages, values, stagesLongTexts, hasCause }: Steps,
  guard: SQL,
): SQL {
  return takeStatement(scope.table, taking, guard, [
    ...(keepsImages ? rowTexts(scope, values, stagesLongTexts) : []),
    ...(hasCause ? [errorTextOf(scope)] : []),
  ]);
}

export function takeRows(transaction: Transaction, steps: Steps, guard: SQL): Promise<TakenRow[]> {
  const { columns } = steps.scope.table;
  // Copying one object is many times faster than building each, and is safe for a column named `__proto__`.
  const blank: Image = Object.fromEntries(columns.map(({ name }) => [name, null]));
  const textOf = (selected: string | null = null): StoredText =>
    steps.stagesLongTexts && selected !== null ? readStaged(transaction, selected) : selected;
  function beforeImageOf(texts: Texts): BatchImage {
    const [id, , messageId = null, aggregate = null, type = null, createdAt = null] = texts;
    const row = { ...blank };
    columns.forEach(({ name }, index) => (row[name] = textOf(texts[firstColumn + index])));
    const image = { id, messageId, aggregate, type, createdAt, row };
    return steps.stagesLongTexts || steps.readsImages ? image : encodeImage(image);
  }
  return transaction.convertTexts(takeStatementOf(steps, guard), (texts: Texts): TakenRow => ({
    id: texts[0],
    version: texts[1],
    before: steps.keepsImages ? beforeImageOf(texts) : null,
    finishedAt: steps.keepsImages ? (texts[firstColumn - 1] ?? null) : null,
    values: steps.values.map((_, index) => textOf(texts[firstColumn + columns.length + index])),
    error: steps.hasCause ? (texts.at(-1) ?? null) : null,
  }));
}

/** Sends the long texts among these rows ahead of the statement that writes them. */
export async function cellsOf(transaction: Transaction, rows: StoredText[][]): Promise<Cell[][]> {
  const all: Cell[][] = [];
  for (const texts of rows) {
    const cells: Cell[] = [];
    for (const text of texts) cells.push(isLong(text) ? await stagePieces(transaction, text.pieces()) : text);
    all.push(cells);
  }
  return all;
}

/** Fails, and so rolls the batch back, unless every row went in. */
export async function insertRows(
  transaction: Transaction,
  table: Table,
  columns: Column[],
  rows: StoredText[][],
): Promise<RowVersion[]> {
  const cells = await cellsOf(transaction, rows);
  const insert = insertStatement(table, columns, cells);
  // An insert cannot return `xmin` on a partitioned table, and a trigger may write the row again.
  if (table.isPlain) return transaction.rows<RowVersion>(sql`${insert}, xmin::text as version`);
  const ids = (await transaction.rows<{ id: string }>(insert)).map(({ id }) => id);
  const versions = await readVersions(transaction, table, ids);
  if (versions.size !== rows.length)
    throw new PostgresError(`A trigger or a rule kept the new row out of ${table.name}.`, '23000');
  return ids.map((id) => ({ id, version: versions.get(id) ?? '' }));
}

/** Only rows that are gone or have a new `xmin` count, since a trigger or a function can leave some alone. */
export async function finishRows(
  transaction: Transaction,
  steps: Steps,
  taken: TakenRow[],
): Promise<Omit<BatchResult, 'locked'>> {
  const altered = taken.length > 0 ? await steps.alter?.(taken) : undefined;
  const { table } = steps.scope;
  const areGone = steps.taking === 'delete' && table.isPlain;
  const found =
    altered ?? (await readFingerprints(transaction, table, areGone ? [] : taken.map(({ id }) => id)));
  const isUntouched = ({ id, version }: TakenRow): boolean =>
    steps.taking !== 'read' && found.get(id)?.version === version;
  const untouched = areGone ? [] : taken.filter(isUntouched);
  const changed = untouched.length > 0 ? taken.filter((row) => !isUntouched(row)) : taken;
  const imaged = steps.keepsImages ? changed : [];
  const inserted = changed.length > 0 ? await steps.insert?.(changed) : undefined;
  return {
    rows: changed.map(({ id, version }, index) => ({
      id,
      oldVersion: version,
      newVersion: found.get(id)?.version ?? null,
      inserted: inserted?.[index],
    })),
    digests: [...found].map(([id, { digest }]) => [id, digest]),
    beforeImages: imaged.map(({ before }) => before).filter((before) => before !== null),
    finishTimes: imaged.map(({ finishedAt }) => finishedAt),
    skipped: untouched.map(({ id }) => ({ id, reason: skipReasons.vetoed })),
  };
}

/** Applies the steps to those frozen rows that are still as they were, and accounts for each of the others. */
export async function applySteps(
  transaction: Transaction,
  steps: Steps,
  targets: Omit<FrozenTarget, 'bytes'>[],
  exclusions: Exclusion[] = [],
): Promise<BatchResult> {
  const { scope } = steps;
  const guard = allOf(guardOf(scope, targets), noneOf(exclusions));
  const taken = new Map<string, TakenRow>();
  const strayed: string[] = [];
  for (const row of await takeRows(transaction, steps, guard)) {
    const rewritten = steps.rewrite ? steps.rewrite(row) : row;
    if (rewritten && steps.hasCause?.(row.error) !== false) taken.set(row.id, rewritten);
    else strayed.push(row.id);
  }
  if (strayed.length > 0) throw new NoLongerSelected(strayed);
  const missed = targets.filter(({ id }) => !taken.has(id));
  const changed = { reason: skipReasons.changed, condition: isNotTrue(guardOf(scope, missed)) };
  // Null for a row that still matches, and so was locked or vetoed.
  const reasons = await readByIds<string | null>(
    transaction,
    scope.table,
    missed.map(({ id }) => id),
    exclusionOf([changed, ...exclusions]),
  );

  const ready: TakenRow[] = [];
  const locked: string[] = [];
  const skipped: BatchResult['skipped'] = [];
  const heldUp = new Set<string | null>();
  for (const { id, aggregate } of targets) {
    const row = taken.get(id);
    const isLocked = reasons.get(id) === null && steps.taking === 'skipLocked';
    // A row must not overtake a locked one of its aggregate.
    if (isLocked || (row && heldUp.has(aggregate))) {
      locked.push(id);
      if (aggregate !== null) heldUp.add(aggregate);
    } else if (row) ready.push(row);
    else
      skipped.push({
        id,
        reason: reasons.has(id) ? (reasons.get(id) ?? skipReasons.vetoed) : skipReasons.gone,
      });
  }
  const finished = await finishRows(transaction, steps, ready);
  return { ...finished, skipped: [...skipped, ...finished.skipped], locked };
}
