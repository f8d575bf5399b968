import { z } from 'zod';
import { flag, sqlFragment, timeZone } from './values';

export const timeColumn = z.union(
  [sqlFragment, z.strictObject({ column: sqlFragment, epoch: z.enum(['s', 'ms', 'us']) })],
  { error: 'expected SQL text, or { column: ..., epoch: s | ms | us }' },
);
export type TimeColumn = z.infer<typeof timeColumn>;

export const timeColumnNames = ['createdAt', 'dueAt', 'finishedAt', 'leaseUntil'] as const;

const columns = z
  .strictObject({
    createdAt: timeColumn.describe('When the row was written.'),
    dueAt: timeColumn.describe('When it may next be sent.'),
    finishedAt: timeColumn.describe('When it was delivered or given up. Retention goes by it.'),
    leaseUntil: timeColumn.describe('When a claim lapses.'),
    messageId: sqlFragment.describe('The id that consumers see.'),
    type: sqlFragment.describe("The message's type."),
    aggregate: sqlFragment.describe('The entity whose messages keep their order.'),
    aggregateType: sqlFragment.describe("That entity's type."),
    sequence: sqlFragment.describe('The order within an aggregate.'),
    schemaVersion: sqlFragment.describe("The payload's version."),
    correlationId: sqlFragment.describe('An id that related messages share.'),
    attempts: sqlFragment.describe('The number of tries.'),
    error: sqlFragment.describe('The last error.'),
    payload: sqlFragment.describe("The message's body."),
    headers: sqlFragment.describe('Its headers.'),
  })
  .partial();
export type Columns = z.infer<typeof columns>;

const key = z.union([z.string().transform((name) => [name]), z.array(z.string()).min(1)], {
  error: 'expected a list of column names',
});

export const predicate = z.union([sqlFragment, z.boolean().transform(String)]);

/** A state kept in a table of its own. It inherits those of the source's columns that this table has too. */
const stateTable = z.strictObject({
  table: sqlFragment,
  where: predicate.optional(),
  key: key.optional(),
  columns: columns.default({}),
});

const stateRows = z.union([predicate, stateTable], { error: 'expected a SQL predicate, or { table: ... }' });

const relay = z.strictObject({
  reads: z
    .enum(['rows', 'cursor', 'wal'])
    .default('rows')
    .describe('`cursor` or `wal` for a relay that does not mark rows.'),
  slot: z
    .string()
    .optional()
    .describe("A WAL relay's replication slot. Without it, all logical slots are watched."),
  deletesOnSuccess: flag.default(false).describe('It deletes what it delivers.'),
  requeues: flag.default(false).describe('It retries a message as a new row with the same `messageId`.'),
});

/** Where a source's rows are and how to read them. An approval is bound to these settings. */
export const mappingSettings = {
  table: sqlFragment.describe('The table as SQL writes it, unless a preset names it.'),
  where: sqlFragment.optional().describe('Narrows the source to part of its table, such as one queue.'),
  key: key.optional().describe('The columns that identify a row, if not the primary key.'),
  timezone: timeZone.default('UTC').describe('The IANA zone of `timestamp` columns.'),
  rowSecurity: z
    .enum(['refuse', 'accept'])
    .default('refuse')
    .describe('`accept` works with the visible rows where a policy hides others.'),
  columns: columns
    .default({})
    .describe(
      'Each is a SQL expression. A time can also be `{ column: NAME, epoch: ms }`, with `s`, `ms` or `us`.',
    ),
  states: z
    .strictObject({
      pending: stateRows.describe('Waiting for the relay.'),
      inFlight: stateRows.describe('Claimed by the relay.'),
      dead: stateRows.describe('Given up by the relay.'),
      sent: stateRows.describe('Delivered.'),
      discarded: stateRows.describe('Given up by a person.'),
    })
    .partial()
    .default({})
    .describe(
      'SQL conditions that do not overlap. A state in a table of its own is `{ table, where, key, columns }`.',
    ),
  relay: relay.prefault({}).describe('How your relay works.'),
};
