import { pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';

/** Which replica does a piece of background work. */
export const leases = pgTable('leases', {
  name: text().primaryKey(),
  holder: text().notNull(),
  expiresAt: instant().notNull(),
});
