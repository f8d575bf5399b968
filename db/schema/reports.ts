import { jsonb, pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';

/** A receipt, a drift or a forecast as last read from the source, so that a second viewer costs the source nothing. */
export const reports = pgTable('reports', {
  name: text().primaryKey(),
  body: jsonb().notNull(),
  freshUntil: instant().notNull(),
});
