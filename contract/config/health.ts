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
  /** The least time between two readings. A costly figure is read less often. */
  interval: upToAMinute.prefault('5s'),
  /** The share of the source's time that the sampler may take. */
  budget: share.default(0.02),
  /** The timeout of each statement. After a timeout, a read of at most `boundedRows` rows gives a lower bound. */
  timeout: upToAMinute.prefault('5s'),
  boundedRows: positiveCount.default(50_000),
  /** Rates, latencies and trends are taken over this long. */
  window: duration.refine((value) => value >= 100, 'expected at least 100ms').prefault('30s'),
});

const thresholds = z.strictObject({
  stoppedAfter: duration.prefault('30s'),
  behindAfter: duration.prefault('10s'),
  trendRows: positiveCount.default(10),
  overdueAfter: duration.prefault('5m'),
  /** Default: an hour, or `overdueAfter` if that is longer. */
  undeliveredAfter: duration.optional(),
  poisonAttempts: positiveCount.default(5),
  retryingRows: positiveCount.default(20),
  retryingShare: share.default(0.2),
  newDeadRows: positiveCount.default(1),
  leaseGrace: duration.prefault('10s'),
  claimTimeout: duration.prefault('40s'),
  blockedAfter: duration.prefault('30s'),
  lockedAfter: duration.prefault('5s'),
  deadTuples: count.default(10_000),
  vacuumHeldAfter: duration.prefault('40s'),
  slotLag: size.prefault('64MB'),
  bloatSize: size.prefault('64MB'),
  partitionsAhead: duration.prefault('7d'),
  tableSize: size.prefault('10GB'),
  sentAge: duration.prefault('30d'),
});

/** A source whose rows may be due for longer than an hour has said that they may be undelivered for as long. */
export function undeliveredAfterOf({ undeliveredAfter, overdueAfter }: z.infer<typeof thresholds>): number {
  return undeliveredAfter ?? Math.max(hour, overdueAfter);
}

/** How a source is sampled, and when a finding is raised. docs/health.md explains each setting. */
export const healthSettings = {
  sampling: sampling.prefault({}),
  thresholds: thresholds.prefault({}),
  /**
   * The pending rows that the relay has never tried: only for these is a future due time a schedule, and no backoff.
   * It decides no operation's rows, so an approval is not bound to it.
   */
  neverTried: predicate.optional(),
  /** The rows in a table of dead rows that wait for the relay to move them back. They are pending, and no operation takes them. */
  markedForReplay: predicate.optional(),
};
