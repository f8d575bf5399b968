import { bigint, boolean, index, jsonb, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';

/** Append-only, by a trigger. It has no foreign keys, so that it outlives what it describes. */
export const auditEntries = pgTable(
  'audit_entries',
  {
    sequence: bigint({ mode: 'number' }).primaryKey(),
    at: instant().notNull(),
    actor: text().notNull(),
    action: text().notNull(),
    source: text(),
    operation: uuid(),
    reason: text(),
    /** JSON, kept as the very text that was signed. */
    detail: text().notNull(),
    mac: text().notNull(),
  },
  (table) => [index().on(table.operation, table.sequence), index().on(table.source, table.sequence)],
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
  /** A source's name, or '' for the settings outside `sources`. */
  source: text().primaryKey(),
  hashes: jsonb().$type<Record<string, string>>().notNull(),
});
