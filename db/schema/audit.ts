import { sql } from 'drizzle-orm';
import { bigint, boolean, index, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';
import { type SourceId, sourceIdColumn } from './sources';

/** Append-only, by a trigger. It has no foreign keys, so that it outlives what it describes. */
export const auditEntries = pgTable(
  'audit_entries',
  {
    sequence: bigint({ mode: 'number' }).primaryKey(),
    at: instant().notNull(),
    actor: text().notNull(),
    action: text().notNull(),
    /** The source's name at the time, which is what was signed. */
    source: text(),
    /** Null in the first release's entries, where the name is the id. */
    sourceId: text().$type<SourceId>(),
    operation: uuid(),
    /** Only in the first release's entries. Later ones have it in `audit_texts`. */
    reason: text(),
    /** JSON, kept as the very text that was signed. */
    detail: text().notNull(),
    mac: text().notNull(),
  },
  (table) => [
    index().on(table.operation, table.sequence),
    index('audit_entries_by_source').on(sql`coalesce(source_id, source)`, table.sequence),
  ],
);

/** An entry's texts that may name a person. The entry has a keyed hash of each, so it verifies with or without them. */
export const auditTexts = pgTable(
  'audit_texts',
  {
    sequence: bigint({ mode: 'number' }).notNull(),
    /** `reason`, or a key of the entry's detail. */
    field: text().notNull(),
    /** Goes with the text, so that the hash cannot confirm a guess at an erased one. */
    salt: uuid().notNull(),
    /** JSON. */
    value: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sequence, table.field] })],
);

/** One row: the end of the chain. Locking it puts the writers in order. */
export const auditHead = pgTable('audit_head', {
  singleton: boolean().primaryKey().default(true),
  sequence: bigint({ mode: 'number' }).notNull(),
  link: text().notNull(),
  /** The last entry that `audit.log` has written to the process's log. */
  loggedSequence: bigint({ mode: 'number' }).notNull().default(0),
  /** Tells a process that has another secret, before it writes entries that would never verify. */
  secretFingerprint: text(),
});

/** A keyed hash of each setting as last seen, so that a change can be audited without storing its value. */
export const settingHashes = pgTable('setting_hashes', {
  /** Empty for the settings outside `sources`. */
  sourceId: sourceIdColumn().primaryKey(),
  hashes: jsonb().$type<Record<string, string>>().notNull(),
});
