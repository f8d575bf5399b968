import { type SQL, sql } from 'drizzle-orm';
import { longestWhole } from '@/contract/long-text';
import type { Volume } from '@/outbox/changes';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { familyOf } from '@/outbox/postgres/side-effects';

/** A row's size as stored, perhaps compressed. Large values are not fetched for it. */
export function storedBytes({ columns }: Table): SQL {
  return sql`(${sql.join(
    columns.map((column) => sql`coalesce(pg_column_size(${column.sql}), 0)`),
    sql` + `,
  )})`;
}

/** About this much of a row stays on its page. The rest goes to the TOAST table, in chunks of this size. */
export const toastChunkBytes = 2000;

export function toastedBytes(table: Table): SQL {
  return sql`greatest(${storedBytes(table)} - ${sql.raw(String(toastChunkBytes))}, 0)`;
}

/** Whether a row of this stored size can hold a long text: compression shrinks one 255 times at most. */
export function mayHoldLongText(bytes: number): boolean {
  return bytes * 255 > longestWhole;
}

export interface TableSize {
  pages: number;
  /** The planner's estimate; 0 before the first ANALYZE. */
  rows: number;
}

export async function readTableSize(transaction: Transaction, table: Table): Promise<TableSize> {
  const [size] = await transaction.rows<TableSize>(sql`
    select coalesce(sum(pg_relation_size(oid)) / current_setting('block_size')::int, 0)::float8 as pages,
      coalesce(sum(greatest(reltuples, 0)), 0)::float8 as rows
    from pg_class where oid in ${familyOf(table)} and relkind = 'r'`);
  return size ?? { pages: 0, rows: 0 };
}

const walBytesPerDelete = 64;
const pageBytes = 8192;

export function estimateWalBytes(table: TableSize, { rows, largeValueBytes }: Volume): number {
  const share = Math.min(1, rows / Math.max(table.rows, 1));
  const deletes = rows + largeValueBytes / toastChunkBytes;
  // The first change of a page after a checkpoint writes all of it to the WAL.
  const pages = Math.min(rows, Math.ceil(table.pages * share));
  return Math.round(deletes * walBytesPerDelete + pages * pageBytes + largeValueBytes);
}
