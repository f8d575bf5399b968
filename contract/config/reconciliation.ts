import { z } from 'zod';
import { alertSeverity } from '@/contract/api/alerts';
import { duration } from '@/contract/duration';
import { timeColumn } from './mapping';
import { postgresUrl, sqlFragment, timeZone } from './values';

const every = duration.refine((value) => value >= 100, 'expected at least 100ms');

/** The database of an inbox or a check. */
const database = {
  url: postgresUrl.optional().describe("Its database, if not the source's."),
  timezone: timeZone.optional().describe("Its zone, if not the source's."),
};

const inbox = z.strictObject({
  ...database,
  table: sqlFragment.describe("The inbox's table."),
  messageId: sqlFragment.describe("The column that holds the outbox's `messageId`, or else its key."),
  consumedAt: timeColumn.optional().describe('When a message was consumed.'),
  where: sqlFragment.optional().describe("Which inbox rows are this consumer's."),
  expects: sqlFragment.optional().describe('Which outbox rows it should get.'),
  grace: duration.prefault('2m').describe('How long a message may take to arrive.'),
  keep: duration
    .optional()
    .describe('How long the inbox keeps rows. Defaults to the age of its oldest `consumedAt`.'),
  every: every.prefault('30s').describe('The least time between two readings.'),
});
export type InboxSettings = z.infer<typeof inbox>;

const check = z.strictObject({
  ...database,
  sql: sqlFragment
    .transform((text) => text.replace(/[\s;]+$/, ''))
    .describe('A query whose rows are violations.'),
  description: z.string().optional().describe('What a violation means.'),
  severity: alertSeverity.default('warning').describe('Either `warning` or `critical`.'),
  every: every.prefault('5m').describe('The least time between two runs.'),
});
export type CheckSettings = z.infer<typeof check>;

export const reconciliationSettings = {
  inboxes: z.record(z.string().min(1), inbox).default({}).describe("Consumers' inboxes, by name."),
  checks: z.record(z.string().min(1), check).default({}).describe('Read-only queries of your own, by name.'),
};
