import { type SQL, sql } from 'drizzle-orm';
import type { Batch, BatchResult } from '@/outbox/batches';
import type { Table } from '@/outbox/postgres/catalog';
import type { Slicer } from '@/outbox/postgres/changes/slices';
import { finishRows, type Steps, takeRows } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import { storedBytes } from '@/outbox/postgres/dry-run/sizes';
import { idOf, keyColumns, keyValues } from '@/outbox/postgres/keys';
import { allOf, commaList } from '@/outbox/postgres/sql';
import type { KeyRange, KeyWindow } from '@/outbox/sweeps';
import { deleteIntoArchive, deleteWithoutArchive } from './plain-deletes';

/** The console reads a window's last slice after the server has finished, so a slice should be a small part of it. */
const atFullSpeed = { slices: 4, leastKeys: 800, mostKeys: 12_500 };

export async function readLastId(transaction: Transaction, table: Table): Promise<string | undefined> {
  const descending = commaList(table.key.map((column) => sql`${column.sql} desc`));
  const [last] = await transaction.rows<{ _oc_id: string }>(
    sql`select ${idOf(table)} as _oc_id from ${table.sql} order by ${descending} limit 1`,
  );
  return last?._oc_id;
}

export function inKeyRange(table: Table, { after, through }: KeyRange): SQL {
  const key = sql`(${keyColumns(table)})`;
  return allOf(
    after === null ? undefined : sql`${key} > (${keyValues(table, after)})`,
    sql`${key} <= (${keyValues(table, through)})`,
  );
}

/** The last of the range's first `size` ids. Going by keys bounds a batch's work with no index but the primary key's. */
export async function readWindowEnd(
  transaction: Transaction,
  table: Table,
  range: KeyRange,
  size: number,
): Promise<string> {
  const [end] = await transaction.rows<{ _oc_id: string }>(sql`
    select ${idOf(table)} as _oc_id
    from (select ${keyColumns(table)} from ${table.sql} where ${inKeyRange(table, range)} order by ${keyColumns(table)} offset ${size - 1} limit 1) _oc_end`);
  return end?._oc_id ?? range.through;
}

/** A count, since a search for the first row would tempt the planner to scan the table. */
export async function countRows(transaction: Transaction, table: Table, guard: SQL): Promise<number> {
  const [rows] = await transaction.rows<{ count: number }>(
    sql`select count(*)::float8 as count from ${table.sql} where ${guard}`,
  );
  return rows?.count ?? 0;
}

/** The stored size of the rows that meet the guard, and that of the largest. */
export async function weighRows(
  transaction: Transaction,
  table: Table,
  guard: SQL,
): Promise<{ bytes: number; largest: number }> {
  const [rows] = await transaction.rows<{ bytes: number; largest: number }>(sql`
    select coalesce(sum(_oc_bytes), 0)::float8 as bytes, coalesce(max(_oc_bytes), 0)::float8 as largest
    from (select ${storedBytes(table)} as _oc_bytes from ${table.sql} where ${guard} offset 0) _oc_rows`);
  return rows ?? { bytes: 0, largest: 0 };
}

/** The range's first `size` ids. */
export async function readKeyWindow(
  transaction: Transaction,
  table: Table,
  range: KeyRange,
  size: number,
): Promise<KeyWindow> {
  const { slices: count, leastKeys, mostKeys } = atFullSpeed;
  const sliceKeys = Math.min(Math.max(Math.ceil(size / count), leastKeys), mostKeys);
  const slices: KeyRange[] = [];
  let { after } = range;
  for (let left = size; left > 0 && after !== range.through; left -= sliceKeys) {
    const through = await readWindowEnd(transaction, table, { ...range, after }, Math.min(left, sliceKeys));
    slices.push({ after, through });
    after = through;
  }
  return { after: range.after, through: (slices.at(-1) ?? range).through, size, slices };
}

/** The last slice takes the rest of the window, into which rows may have been inserted since it was read. */
async function splitWindow(
  transaction: Transaction,
  table: Table,
  window: KeyWindow,
  sliceKeys: number,
): Promise<KeyRange[]> {
  const key = keyColumns(table);
  const keysBeforeLast = (Math.ceil(window.size / sliceKeys) - 1) * sliceKeys;
  // One statement for all slices, since a round trip costs more than reading a slice's keys.
  const rows = await transaction.texts<[string]>(sql`
    select ${idOf(table)}
    from (select ${key}, row_number() over (order by ${key}) as _oc_position
          from (select ${key} from ${table.sql} where ${inKeyRange(table, window)} order by ${key} limit ${keysBeforeLast}) _oc_keys) _oc_numbered
    where _oc_position % ${sliceKeys} = 0 order by _oc_position`);
  const ends = [...new Set([...rows.flat(), window.through])];
  return ends.map((through, index) => ({ after: ends[index - 1] ?? window.after, through }));
}

interface WindowWork {
  window: KeyWindow;
  most?: number;
}

/** Calls `take` with the guard of each slice of a window, and joins what it returns. */
async function inKeySlices<Row>(
  transaction: Transaction,
  { scope: { table }, stagesLongTexts }: Steps,
  isSelected: SQL,
  { window, most }: WindowWork,
  slicer: Slicer,
  take: (guard: SQL) => Promise<Row[]>,
): Promise<Row[]> {
  const guardOf = (range: KeyRange): SQL => allOf(inKeyRange(table, range), isSelected);
  const [key, guard] = [keyColumns(table), guardOf(window)];
  if (most !== undefined)
    return take(
      allOf(
        guard,
        sql`(${key}) in (select ${key} from ${table.sql} where ${guard} order by ${key} limit ${most})`,
      ),
    );
  if (stagesLongTexts) return take(guard);
  const slices: Row[][] = [];
  if (slicer.rests) {
    for (const range of await splitWindow(transaction, table, window, slicer.sizeFor(window.size))) {
      await slicer.beforeSlice();
      slices.push(await take(guardOf(range)));
    }
  } else {
    // Sent together, so that the server deletes a slice while the console reads the one before it.
    slices.push(...(await Promise.all(window.slices.map((range) => take(guardOf(range))))));
  }
  return ([] as Row[]).concat(...slices);
}

/** Deletes the selected rows of a window, and never more than `most`. */
export async function sweepWindow(
  transaction: Transaction,
  steps: Steps,
  isSelected: SQL,
  work: WindowWork,
  slicer: Slicer,
  { onImage, onDeleted }: Pick<Batch, 'onImage' | 'onDeleted'>,
): Promise<BatchResult> {
  const { scope, keepsImages, stagesLongTexts } = steps;
  const inSlices = <Row>(take: (guard: SQL) => Promise<Row[]>): Promise<Row[]> =>
    inKeySlices(transaction, steps, isSelected, work, slicer, take);
  if (!scope.table.isPlain || stagesLongTexts) {
    const taken = await inSlices((guard) => takeRows(transaction, steps, guard));
    return { ...(await finishRows(transaction, steps, taken)), locked: [], skipped: [] };
  }
  const rows = await inSlices((guard) =>
    keepsImages
      ? deleteIntoArchive(transaction, steps, guard, onImage)
      : deleteWithoutArchive(transaction, steps, guard, slicer, onDeleted),
  );
  return { rows, digests: [], beforeImages: [], finishTimes: [], locked: [], skipped: [] };
}
