import { z } from 'zod';
import { duration, hour, minute } from '@/contract/duration';
import { predicate } from './mapping';
import { count, positiveCount } from './values';

const sizeUnits = ['b', 'kb', 'mb', 'gb', 'tb'];
const sizePattern = /^\s*(\d+(?:\.\d+)?)\s*([kmgt]?)i?b\s*$/i;
const expectedSize = 'expected a size with its unit, such as 64MB or 10GB';

/** In PostgreSQL's units: a kB is 1024 bytes. */
const size = z
  .string({ error: expectedSize })
  .regex(sizePattern, expectedSize)
  .transform((text) => {
    const [, amount, prefix = ''] = sizePattern.exec(text) ?? [];
    return Number(amount) * 1024 ** sizeUnits.indexOf(`${prefix.toLowerCase()}b`);
  });

const expectedShare = 'expected a share above 0 and up to 1, such as 0.02';
const share = z.coerce.number({ error: expectedShare }).gt(0, expectedShare).max(1, expectedShare);

const upToAMinute = duration.refine(
  (value) => value >= 50 && value <= minute,
  'expected a duration from 50ms to 1m',
);

const sampling = z.strictObject({
  interval: upToAMinute.prefault('5s').describe('The least time between two readings.'),
  budget: share.default(0.02).describe("The share of the server's time that readings may take."),
  timeout: upToAMinute.prefault('5s').describe('The time limit for each statement.'),
  boundedRows: positiveCount
    .default(50_000)
    .describe('After a timeout, this many rows are read for a lower bound.'),
  window: duration
    .refine((value) => value >= 100, 'expected at least 100ms')
    .prefault('30s')
    .describe('The period for rates, latencies and trends.'),
});

const thresholds = z.strictObject({
  stoppedAfter: duration
    .prefault('30s')
    .describe('How long due rows may see no activity (`relay-stopped`, `replay-ignored`, `no-state`).'),
  behindAfter: duration
    .prefault('10s')
    .describe('How long a row is due before a trend counts (`falling-behind`, `draining`).'),
  trendRows: positiveCount.default(10).describe('The least change in backlog that is a trend.'),
  overdueAfter: duration
    .prefault('5m')
    .describe('How long a row may be due (`overdue`, `passed-over`, `attempts-pile-up`).'),
  undeliveredAfter: duration
    .optional()
    .describe('How long any row may stay `undelivered`. Defaults to `1h`, or `overdueAfter` if longer.'),
  poisonAttempts: positiveCount.default(5).describe('Failures that make a `poison-row`.'),
  retryingRows: positiveCount.default(20).describe('Retrying rows that make a `retry-storm`.'),
  retryingShare: share.default(0.2).describe('Their least share of recent messages.'),
  newDeadRows: positiveCount.default(1).describe('New dead rows that raise `dead-growing`.'),
  leaseGrace: duration.prefault('10s').describe('How long after its lease a row is `stuck-in-flight`.'),
  claimTimeout: duration.prefault('40s').describe('The same for a claim without a lease.'),
  blockedAfter: duration
    .prefault('30s')
    .describe('How long rows may wait behind a failed one (`blocked-aggregate`).'),
  lockedAfter: duration.prefault('5s').describe('How long a transaction may block others (`lock-blocked`).'),
  deadTuples: count.default(10_000).describe('Dead tuples that raise `vacuum-behind`.'),
  vacuumHeldAfter: duration.prefault('40s').describe('How long vacuum may be held back.'),
  slotLag: size.prefault('64MB').describe('The lag that raises `slot-lagging`.'),
  bloatSize: size.prefault('64MB').describe('The unused space that raises `table-bloated`.'),
  partitionsAhead: duration
    .prefault('7d')
    .describe('The least future that partitions must cover (`partitions-running-out`).'),
  tableSize: size.prefault('10GB').describe('The size that raises `table-growing`.'),
  sentAge: duration
    .prefault('30d')
    .describe('The age of sent rows that raises it, where there is no retention policy.'),
});

/** A source whose rows may be due for longer than an hour has said that they may be undelivered for as long. */
export function undeliveredAfterOf({ undeliveredAfter, overdueAfter }: z.infer<typeof thresholds>): number {
  return undeliveredAfter ?? Math.max(hour, overdueAfter);
}

/** How a source is sampled, and when a finding is raised. */
export const healthSettings = {
  sampling: sampling.prefault({}).describe('How health is read.'),
  thresholds: thresholds.prefault({}).describe('When findings are raised.'),
  // It decides no operation's rows, so an approval is not bound to it.
  neverTried: predicate
    .optional()
    .describe(
      'A condition for rows that were never tried, whose future due time is a schedule and no backoff. Defaults to no attempts and no error.',
    ),
  markedForReplay: predicate
    .optional()
    .describe(
      'A condition for rows in a dead-letter table that the relay will move back. They count as pending.',
    ),
};
