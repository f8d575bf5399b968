import { bigint, index, integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { bytea, instant } from '@/db/columns';
import { batches, operations } from './operations';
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

/** A batch's before-images, which are also the archive: gzipped NDJSON, a line for each row. */
export const archiveChunks = pgTable('archive_chunks', {
  batchId: bigint({ mode: 'number' })
    .primaryKey()
    .references(() => batches.id, { onDelete: 'cascade' }),
  sha256: text().notNull(),
  bytes: integer().notNull(),
  /** The CRC-32 of each id, message id and aggregate in it, so that a search opens few chunks. */
  terms: bytea().notNull(),
  /** Where it is null, the first filter that reads the chunk fills it. */
  index: jsonb().$type<ChunkIndex>(),
  /** How many of its batch's rows have been erased from it. */
  erasedRows: integer().notNull().default(0),
  /** It has either its data, or the name of the object in the bucket that holds them. */
  data: bytea(),
  objectName: text(),
});

/** Every object that may be in the bucket, so that one that no chunk came to use expires too. */
export const bucketObjects = pgTable(
  'bucket_objects',
  {
    name: text().primaryKey(),
    operationId: uuid()
      .notNull()
      .references(() => operations.id),
  },
  (table) => [index().on(table.operationId)],
);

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
