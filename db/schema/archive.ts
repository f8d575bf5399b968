import { pgTable, text } from 'drizzle-orm/pg-core';
import { instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

/** The sources whose archives failed to expire at the last attempt. */
export const expiryFailures = pgTable('expiry_failures', {
  sourceId: sourceIdColumn().primaryKey(),
  message: text().notNull(),
  since: instant().notNull(),
});
