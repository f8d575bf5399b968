import { z } from 'zod';
import { alertSeverity } from '@/contract/api/alerts';
import { duration } from '@/contract/duration';
import { timeColumn } from './mapping';
import { postgresUrl, sqlFragment, timeZone } from './values';

const every = duration.refine((value) => value >= 100, 'expected at least 100ms');

/** The database of an inbox or a check. Default: the source's own. */
const database = { url: postgresUrl.optional(), timezone: timeZone.optional() };

const inbox = z.strictObject({
  ...database,
  table: sqlFragment,
  /** Holds the outbox's `columns.messageId`, or where that is not mapped its key. */
  messageId: sqlFragment,
  consumedAt: timeColumn.optional(),
  /** Which rows of the inbox are this consumer's. */
  where: sqlFragment.optional(),
  /** Which rows of the outbox this consumer should get. */
  expects: sqlFragment.optional(),
  /** How long a sent message may take to be consumed. */
  grace: duration.prefault('2m'),
  /** How long the inbox keeps its rows. Default: as far back as its oldest `consumedAt`. */
  keep: duration.optional(),
  every: every.prefault('30s'),
});
export type InboxSettings = z.infer<typeof inbox>;

const check = z.strictObject({
  ...database,
  /** A query whose rows are violations. */
  sql: sqlFragment.transform((text) => text.replace(/[\s;]+$/, '')),
  /** What a violation means. */
  description: z.string().optional(),
  severity: alertSeverity.default('warning'),
  every: every.prefault('5m'),
});
export type CheckSettings = z.infer<typeof check>;

export const reconciliationSettings = {
  inboxes: z.record(z.string().min(1), inbox).default({}),
  checks: z.record(z.string().min(1), check).default({}),
};
