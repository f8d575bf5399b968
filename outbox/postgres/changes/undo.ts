import { createHash } from 'node:crypto';
import { type SQL, sql } from 'drizzle-orm';
import type { ChangeSummary, Image } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import { isLong, type LongText, piecesOf, type StoredText } from '@/contract/long-text';
import type { BatchResult } from '@/outbox/batches';
import type { Column, Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Scope } from '@/outbox/postgres/mapping';
import { PostgresError } from '@/outbox/postgres/postgres-error';
import { publishesInserts } from '@/outbox/postgres/side-effects';
import { leftBehind, type Origin } from '@/outbox/undoing';
import { describeReference, readVersions } from './locate-rows';
import { refuseCascades, requireWritableTable } from './plan-change';
import { referenceTo } from './planned-change';
import type { Privilege } from './privileges';
import { guardOf, insertStatement, setTextsStatement } from './statements';
import {
  applySteps,
  cellsOf,
  insertRows,
  type Steps,
  type TakenRow,
  takeRows,
  takeStatementOf,
} from './steps';

/** The reverse of an earlier operation's change. */
export interface Undo {
  original: ChangeSummary;
  /** Where the before-images go back to. */
  home: Table;
  /** Where the earlier operation left the rows. */
  current: Table;
}

export async function planUndo(transaction: Transaction, original: ChangeSummary): Promise<Undo> {
  const home = await describeReference(transaction, original.table);
  const current = original.into ? await describeReference(transaction, original.into) : home;
  [home, current].forEach(requireWritableTable);
  if (original.into) await refuseCascades(transaction, current);
  return { original, home, current };
}

const reinserts = ({ original }: Undo): boolean => original.action === 'delete' || original.action === 'move';
const wholeTable = (table: Table): Scope => ({ table, predicate: sql`true`, columns: {} });

/** A column that the table has gained since takes its default; a generated one is computed again. */
function restorable({ columns }: Table, image?: Image): Column[] {
  return columns.filter(({ name, generated }) => !generated && (!image || Object.hasOwn(image, name)));
}

async function sha256Of(text: string | LongText): Promise<string> {
  const hash = createHash('sha256');
  for await (const piece of piecesOf(text)) hash.update(piece);
  return hash.digest('hex');
}

async function differs(one: StoredText = null, other: StoredText = null): Promise<boolean> {
  if (one === null || other === null || !(isLong(one) || isLong(other))) return one !== other;
  return (await sha256Of(one)) !== (await sha256Of(other));
}

/** A function may have set any column, so there the rows themselves say which. */
async function revertedColumns(
  { original, home }: Undo,
  pairs: [Image, Image | undefined][],
): Promise<Column[]> {
  const columns = restorable(home, pairs[0]?.[0]);
  if (original.action !== 'call') return columns.filter(({ name }) => original.columns.includes(name));
  const changed = new Set<Column>();
  for (const column of columns)
    for (const [before, now] of pairs)
      if (await differs(before[column.name], now?.[column.name])) changed.add(column);
  return [...changed];
}

const textsOf = (columns: Column[], image: Image): StoredText[] =>
  columns.map(({ name }) => image[name] ?? null);

function reinsert(
  transaction: Transaction,
  { home }: Undo,
  origins: Origin[],
): ReturnType<typeof insertRows> {
  const columns = restorable(home, origins[0]?.image);
  return insertRows(
    transaction,
    home,
    columns,
    origins.map(({ image }) => textsOf(columns, image)),
  );
}

const valuesOf = (row?: TakenRow): Image | undefined =>
  row?.before && 'row' in row.before ? row.before.row : undefined;

async function revert(
  transaction: Transaction,
  undo: Undo,
  origins: Origin[],
  rows: TakenRow[],
): Promise<void> {
  const columns = await revertedColumns(
    undo,
    origins.map(({ image }, index) => [image, valuesOf(rows[index])]),
  );
  const cells = await cellsOf(
    transaction,
    origins.map(({ image }) => textsOf(columns, image)),
  );
  const values = origins.map(({ id }, index) => ({ id, texts: cells[index] ?? [] }));
  if (columns.length > 0) await transaction.rows(setTextsStatement(undo.home, columns, values));
}

/** Sets back the originals of copies that are being deleted. A copy whose original is gone is the only one left, and stays. */
async function revertOriginals(
  transaction: Transaction,
  undo: Undo,
  origins: Origin[],
): ReturnType<typeof insertRows> {
  const scope = wholeTable(undo.home);
  const guard = guardOf(
    scope,
    origins.map(({ id, newVersion }) => ({ id, version: newVersion })),
  );
  const originals = await takeRows(
    transaction,
    { scope, taking: 'waitForLock', keepsImages: false, values: [] },
    guard,
  );
  if (originals.length !== origins.length)
    throw new PostgresError('The original has changed or is gone, so its copy stays.', '23000');
  await revert(transaction, undo, origins, []);
  const versions = await readVersions(
    transaction,
    undo.home,
    origins.map(({ id }) => id),
  );
  return origins.map(({ id }) => ({ id, version: versions.get(id) ?? '' }));
}

async function restoreDeleted(transaction: Transaction, undo: Undo, origins: Origin[]): Promise<BatchResult> {
  const existing = await readVersions(
    transaction,
    undo.home,
    origins.map(({ id }) => id),
  );
  const absent = origins.filter(({ id }) => !existing.has(id));
  const inserted = absent.length > 0 ? await reinsert(transaction, undo, absent) : [];
  return {
    rows: absent.map(({ id }, index) => ({
      id,
      oldVersion: null,
      newVersion: null,
      inserted: inserted[index],
    })),
    digests: [],
    beforeImages: [],
    skipped: [...existing.keys()].map((id) => ({ id, reason: 'A row with this key exists again' })),
    locked: [],
  };
}

export function takingSteps({ original, current }: Undo): Steps {
  return {
    scope: wholeTable(current),
    taking: original.into ? 'delete' : 'skipLocked',
    keepsImages: true,
    values: [],
  };
}

export function applyUndo(transaction: Transaction, undo: Undo, origins: Origin[]): Promise<BatchResult> {
  const { action } = undo.original;
  if (action === 'delete') return restoreDeleted(transaction, undo, origins);
  const byId = new Map(origins.map((origin) => [leftBehind(origin).id, origin]));
  const originsOf = (rows: TakenRow[]): Origin[] => rows.flatMap(({ id }) => byId.get(id) ?? []);
  const putBack = action === 'move' ? reinsert : revertOriginals;
  const steps: Steps = undo.original.into
    ? {
        ...takingSteps(undo),
        insert: action === 'insert' ? undefined : (rows) => putBack(transaction, undo, originsOf(rows)),
      }
    : {
        ...takingSteps(undo),
        readsImages: true,
        alter: (rows) => revert(transaction, undo, originsOf(rows), rows),
      };
  return applySteps(
    transaction,
    { ...steps, stagesLongTexts: origins.some(({ image }) => Object.values(image).some(isLong)) },
    origins.map((origin) => ({ ...leftBehind(origin), aggregate: null })),
  );
}

export function undoSummaryOf(undo: Undo): ChangeSummary {
  const into = reinserts(undo) || undo.original.action === 'copy' ? referenceTo(undo.home) : null;
  return { action: 'undo', table: referenceTo(undo.current), into, columns: [] };
}

function shownColumns({ original, home }: Undo): Column[] {
  return restorable(home).filter(({ name }) => original.action === 'call' || original.columns.includes(name));
}

/** The statements of a batch, for no rows. */
export function undoStatements(undo: Undo): SQL[] {
  const steps = takingSteps(undo);
  const take = undo.original.action === 'delete' ? [] : [takeStatementOf(steps, guardOf(steps.scope, []))];
  const { home } = undo;
  if (undo.original.action === 'insert') return take;
  return [
    ...take,
    reinserts(undo)
      ? insertStatement(home, restorable(home), [])
      : setTextsStatement(home, shownColumns(undo), []),
  ];
}

export function undoPrivileges(undo: Undo): Privilege[] {
  const { home, current, original } = undo;
  if (original.action === 'insert') return [{ table: current, name: 'DELETE' }];
  const putBack: Privilege = reinserts(undo)
    ? { table: home, name: 'INSERT' }
    : { table: home, name: 'UPDATE', columns: shownColumns(undo) };
  return original.into ? [putBack, { table: current, name: 'DELETE' }] : [putBack];
}

/** Whether putting the rows back hands them to a reader of the WAL. */
export async function republishes(
  transaction: Transaction,
  { relay }: SourceSettings,
  undo: Undo,
): Promise<boolean> {
  return reinserts(undo) && (relay.reads === 'wal' || (await publishesInserts(transaction, undo.home)));
}
