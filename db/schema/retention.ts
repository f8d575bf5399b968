import { bigint, index, jsonb, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import type { HoldFilter } from '@/contract/api/retention';
import type { Incarnation } from '@/contract/incarnation';
import type { HoldColumns, Place } from '@/contract/place';
import { instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

/** A source's approved policy. It counts only while `hash` is that of the policy in the config. */
export const policies = pgTable('policies', {
  sourceId: sourceIdColumn().primaryKey(),
  hash: text().notNull(),
  /** Where the driver connected, and what the server there called itself, when it was approved or first ran. */
  connectionHash: text(),
  incarnation: jsonb().$type<Incarnation>(),
  approvedBy: text().notNull(),
  approvedAt: instant().notNull(),
  /** A larger run waits for a person. */
  mostRows: bigint({ mode: 'number' }).notNull(),
  /** The first tick that has had no run. Null where the schedule is left to an outside scheduler. */
  dueAt: instant(),
  /** The operations of the latest run: one for each state. */
  latestRun: uuid().array().notNull(),
});

/** The holds in force. The audit log remembers those that were lifted. */
export const holds = pgTable(
  'holds',
  {
    id: uuid().primaryKey().defaultRandom(),
    sourceId: sourceIdColumn().notNull(),
    filter: jsonb().$type<HoldFilter>().notNull(),
    /** The table that it protects, and what its filter means there. The first release recorded neither. */
    place: jsonb().$type<Place>(),
    columns: jsonb().$type<HoldColumns>(),
    /** For a hold of the first release: the hashes of its source's settings at the upgrade, by which that is recognized. */
    releasedSettings: jsonb().$type<Record<string, string>>(),
    reason: text().notNull(),
    placedBy: text().notNull(),
    placedAt: instant().notNull(),
  },
  (table) => [index().on(table.sourceId)],
);
