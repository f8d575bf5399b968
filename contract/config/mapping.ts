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
    createdAt: timeColumn,
    dueAt: timeColumn,
    finishedAt: timeColumn,
    leaseUntil: timeColumn,
    messageId: sqlFragment,
    type: sqlFragment,
    aggregate: sqlFragment,
    aggregateType: sqlFragment,
    sequence: sqlFragment,
    schemaVersion: sqlFragment,
    correlationId: sqlFragment,
    attempts: sqlFragment,
    error: sqlFragment,
    payload: sqlFragment,
    headers: sqlFragment,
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
  /** A cursor or WAL relay leaves no mark on the rows that it takes. */
  reads: z.enum(['rows', 'cursor', 'wal']).default('rows'),
  /** The replication slot of a WAL relay. Default: the logical slots of this database. */
  slot: z.string().optional(),
  deletesOnSuccess: flag.default(false),
  /** It retries a message as a new row, so a replayed row that has vanished is looked for by its `messageId`. */
  requeues: flag.default(false),
});

/** Where a source's rows are and how to read them. An approval is bound to these settings. */
export const mappingSettings = {
  table: sqlFragment,
  /** Narrows the source to part of its table, such as one queue. */
  where: sqlFragment.optional(),
  key: key.optional(),
  timezone: timeZone.default('UTC'),
  rowSecurity: z.enum(['refuse', 'accept']).default('refuse'),
  columns: columns.default({}),
  states: z
    .strictObject({
      pending: stateRows,
      inFlight: stateRows,
      dead: stateRows,
      sent: stateRows,
      discarded: stateRows,
    })
    .partial()
    .default({}),
  relay: relay.prefault({}),
};
