import { bigint, boolean, jsonb, pgTable, primaryKey, text, unique, uuid } from 'drizzle-orm/pg-core';
import type { CheckReport, InboxReport } from '@/contract/api/reconciliation';
import { instant } from '@/db/columns';
import { sourceIdColumn } from './sources';

export interface InboxResult extends Pick<
  InboxReport,
  'from' | 'through' | 'writeToPublish' | 'publishToConsume'
> {
  /** The last row that was compared. */
  cursor: { sentAt: string; id: string } | null;
  /** Every row that was sent before the grace has been compared. */
  caughtUp: boolean;
  unconsumed: number;
  /** The unconsumed messages are looked at again in turns; this turn has come so far. */
  recheckedThrough: number;
}

export type CheckResult = Pick<CheckReport, 'columns' | 'rows'> & { violations: number };

/** The latest reading of an inbox or a check. It counts only while `hash` is that of its settings. */
export const reconciliations = pgTable(
  'reconciliations',
  {
    sourceId: sourceIdColumn().notNull(),
    kind: text().$type<'inbox' | 'check'>().notNull(),
    name: text().notNull(),
    hash: text().notNull(),
    result: jsonb().$type<InboxResult | CheckResult>(),
    problem: text(),
    readAt: instant().notNull(),
    dueAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.sourceId, table.kind, table.name] })],
);

export const unconsumedMessages = pgTable(
  'unconsumed_messages',
  {
    // By default, since PostgreSQL 13 refuses DEFAULT for an always-generated column in an insert of several rows.
    sequence: bigint({ mode: 'number' }).generatedByDefaultAsIdentity(),
    sourceId: sourceIdColumn().notNull(),
    inbox: text().notNull(),
    id: text().notNull(),
    messageId: text().notNull(),
    type: text(),
    sentAt: text().notNull(),
    /** The latest purge that took its row. From then on the row's absence does not take it off the list. */
    purgedBy: uuid(),
    /** Its row is gone since that purge. False again once it is restored, or if the batch did not commit. */
    isGone: boolean().notNull().default(false),
  },
  (table) => [
    primaryKey({ columns: [table.sourceId, table.inbox, table.sequence] }),
    unique().on(table.sourceId, table.inbox, table.id),
  ],
);
