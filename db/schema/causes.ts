import { pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';

/** Causes as they were lately read, so that a further viewer, on any replica, costs the source nothing. */
export const causeReadings = pgTable('cause_readings', {
  /** A hash of the source's name and settings, the state and the filter. */
  key: text().primaryKey(),
  /** JSON, already masked. As text, because jsonb refuses some characters that an error can hold. */
  causes: text().notNull(),
  readAt: instant().notNull(),
  expiresAt: instant().notNull(),
});
