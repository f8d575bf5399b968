import { pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';

/** What each replica's config lets it run, so that a replica with another config leaves that work alone. */
export const replicas = pgTable('replicas', {
  id: text().primaryKey(),
  bindings: text().array().notNull(),
  seenAt: instant().notNull(),
  /** After the store was out of reach, the others get until this time to report again. */
  patientUntil: instant().notNull(),
});
