import { integer, jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import type { ConfigState } from '@/contract/api/config';
import { instant } from '@/db/columns';

/** What each replica's config lets it run, so that a replica with another config leaves that work alone. */
export const replicas = pgTable('replicas', {
  id: text().primaryKey(),
  bindings: text().array().notNull(),
  seenAt: instant().notNull(),
  /** After the store was out of reach, the others get until this time to report again. */
  patientUntil: instant().notNull(),
});

/** Which config each replica runs. A request to reload reaches the replica through its row. */
export const replicaConfigs = pgTable('replica_configs', {
  id: text().primaryKey(),
  state: jsonb().$type<ConfigState>().notNull(),
  seenAt: instant().notNull(),
  /** How often it has been asked to reload, and how many of those requests it has answered. */
  asked: integer().notNull().default(0),
  answered: integer().notNull().default(0),
});
