import { bigint, index, integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import type { HoldFilter } from '@/contract/api/retention';
import type { Incarnation } from '@/contract/incarnation';
import type { HoldColumns, Place } from '@/contract/place';
import { instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

/** What a rule of automatic replay found when it last read the dead rows. */
export interface AutoReplayReading {
  at: string;
  /** Rows that it may take, rows that have had `mostTimes`, and rows that would go out of their aggregate's order. */
  ready: number;
  exhausted: number;
  outOfOrder: number;
  /** How many of its latest runs have failed, one after the other. */
  failures: number;
  /** When it last found no row to take. Earlier failures no longer count. */
  clearAt: string;
  /** When it may try again. */
  restsUntil: string | null;
  /** Why the rows could not be read. The counts are then older. */
  problem: string | null;
}

/** A standing approval: of a source's retention policy, or of one of its rules of automatic replay. */
export const policies = pgTable(
  'policies',
  {
    sourceId: sourceIdColumn().notNull(),
    /** `retention`, or a rule's own name. */
    name: text().notNull().default('retention'),
    /** It counts only while this is the hash of the settings in the config. */
    hash: text().notNull(),
    /** Where the driver connected, and what the server there called itself, when it was approved or first ran. */
    connectionHash: text(),
    incarnation: jsonb().$type<Incarnation>(),
    /** For a group, which may span databases: the same for each of them, by its shard's name. */
    shardIncarnations: jsonb().$type<Record<string, Incarnation>>(),
    approvedBy: text().notNull(),
    approvedAt: instant().notNull(),
    /** A larger run waits for a person. */
    mostRows: bigint({ mode: 'number' }).notNull(),
    /** The first tick that has had no run. Null where the schedule is left to an outside scheduler. */
    dueAt: instant(),
    /** The operations of the latest run: one for each state. */
    latestRun: uuid().array().notNull(),
    reading: jsonb().$type<AutoReplayReading>(),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.name] })],
);

/** How often each message has been replayed automatically. It outlasts the operations' rows, and the row's own key. */
export const autoReplayCounts = pgTable(
  'auto_replay_counts',
  {
    sourceId: sourceIdColumn().notNull(),
    /** A keyed hash of its message id. */
    message: text().notNull(),
    times: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.message] })],
);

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
