import { index, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { bytea, instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

/** The sources whose archives failed to expire at the last attempt. */
export const expiryFailures = pgTable('expiry_failures', {
  sourceId: sourceIdColumn().primaryKey(),
  message: text().notNull(),
  since: instant().notNull(),
});

/** The first and the last time, in milliseconds since 1970. */
export type TimeSpan = [from: number, through: number];

/** What a chunk's rows have, so that a filter need not open a chunk that cannot match. */
export interface ChunkIndex {
  /** Of the settings by which the rows were read. */
  version: string;
  /** Null if no row has such a time. */
  created: TimeSpan | null;
  sent: TimeSpan | null;
  /** The CRC-32 of each. Null if there are too many. */
  types: number[] | null;
  /** The chunk's `terms` have the message ids and aggregates that these settings read. */
  hasTerms: boolean;
}

/** Rows from the table and the archive, while a dry run or a drift puts them in order and drops their duplicates. */
export const gatheredRows = pgTable(
  'gathered_rows',
  {
    gathering: uuid().notNull(),
    id: text().notNull(),
    /** A hash of its message id. */
    message: text(),
    sortKey: bytea().notNull(),
    row: jsonb().notNull(),
    /** By which rows that a crash left behind are found. */
    createdAt: instant().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.gathering, table.id] }),
    index().on(table.gathering, table.message),
    index().on(table.gathering, table.sortKey),
  ],
);
