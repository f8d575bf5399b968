import type { Slot } from '@/contract/health';
import type { Stretch, Taken, Undelivered, Waiting } from './row-patterns';

// The sampler stores these answers as JSON. To change a shape, raise `version` in core/health/sampler/state.ts.

/** What each probe answers. A probe is one question about a source. */
export interface Answers {
  activity: Activity;
  backlog: BacklogCounts;
  ages: Ages;
  dead: { count: number };
  deliveries: Deliveries;
  arrivals: { count: number };
  retries: Retries;
  aggregates: BlockedAggregates;
  storage: Storage;
  breakdown: Breakdown;
  oldestDead: { seconds: number | null };
  undelivered: Undelivered;
  errors: { id: string; error: string | null }[];
  waiting: Waiting;
  taken: Taken;
  walk: Stretch;
}
export type ProbeName = keyof Answers;

/** Ages stop at a century, so that a time of `-infinity` still gives a number. */
export const longestAgeSeconds = 36_525 * 86_400;

/** No message is older. A time before it is that of an epoch's start, or near it. */
export const earliestRealTime = '1980-01-01T00:00:00Z';

export interface BacklogCounts {
  pending: number;
  inFlight: number | null;
  scheduled: number | null;
}

export interface Deliveries {
  count: number;
  secondsSinceLast: number | null;
  /** The 50th, 95th and 99th percentile of the seconds from creation to delivery. */
  latencies: number[] | null;
}

/** Where each bar of the age histogram ends, in seconds. The last bar has no end. */
export const ageBounds = [10, 60, 300, 1800, 3600, 6 * 3600, 86_400, 7 * 86_400];

export interface Breakdown {
  total: number;
  /** The most common ones. */
  types: { type: string | null; count: number }[];
  /** `bar` indexes `ageBounds`, and is null for rows with no creation time. */
  ages: { bar: number | null; count: number }[];
}

/** How many rows of each kind are followed from one reading to the next. */
export const watchedRows = 20;

export interface WaitingRow {
  /** Null in a table with no key. */
  id: string | null;
  /** Since it was created or became due, whichever is later. */
  waitSeconds: number | null;
  attempts: number | null;
}

export interface Ages {
  hasBacklog: boolean;
  oldestSeconds: number | null;
  /** The pending rows that have been due longest, and those of the watched ones that are still due. */
  due: WaitingRow[];
  /** The rows that have been in flight longest, and those of the watched ones that still are. */
  claimed: WaitingRow[];
  lapsedCount: number | null;
  lapsed: { id: string | null; lapsedSeconds: number }[];
}

export interface Retries {
  count: number;
  mostAttempts: number | null;
  sample: WaitingRow[];
  /** Those of the last sample that are still pending. */
  watched: WaitingRow[];
}

/** How many of the longest-waiting rows are examined. */
export const examinedRows = 500;

export interface BlockedAggregates {
  examined: number;
  /** The longest wait among the examined rows that nothing holds up. */
  freeWaitSeconds: number | null;
  count: number;
  waiting: number;
  /** The ones that have waited longest, each with the row that holds it up. */
  longest: {
    aggregate: string;
    holderId: string | null;
    holderState: 'dead' | 'retrying';
    waiting: number;
    waitSeconds: number;
  }[];
}

export interface Storage {
  /** With indexes and TOAST. Null for a view. */
  bytes: number | null;
  /** Among the first rows of the table, so a lower bound. */
  oldestSentSeconds: number | null;
  /** The table or partition with the most bytes that no live row needs. Those are an estimate. */
  bloat: { table: string; bytes: number; unusedBytes: number; unusedToastBytes: number } | null;
  partitionsAhead: PartitionsAhead | null;
}

/** How long a table that is partitioned by time has a partition for new rows, without a gap. */
export interface PartitionsAhead {
  table: string;
  seconds: number;
  /** How much time the last of those partitions spans. */
  partitionSeconds: number | null;
  hasDefault: boolean;
}

/** `state` and `seconds` are null where our role may not see them. */
export interface Backend {
  pid: number;
  user: string | null;
  application: string | null;
  state: string | null;
  /** Since its transaction began. */
  seconds: number | null;
}

export interface LockHolder extends Backend {
  /** Tells its transactions apart. */
  transaction: string;
  modes: string[];
  /** Backends that wait for it, on this table. */
  waiters: number;
  /** It waits for another backend itself. */
  waits: boolean;
}

/** The oldest snapshot or transaction. Vacuum cannot remove row versions that it may still need. */
export type HorizonHolder = { xmin: string } & (
  ({ kind: 'backend' } & Backend) | { kind: 'prepared' | 'slot'; name: string; seconds: number | null }
);

export interface Activity {
  /** Quoted where needed. */
  role: string;
  /** Rows ever inserted into the main table, by the server's statistics. Null for a view. */
  inserted: number | null;
  tuples: {
    table: string;
    /** They are those of the table's TOAST table, which holds its large values. */
    isToast: boolean;
    dead: number;
    live: number;
    autovacuum: boolean;
    vacuumedSecondsAgo: number | null;
  } | null;
  locks: LockHolder[];
  horizon: HorizonHolder | null;
  /** `position` is how far the relay has confirmed. */
  slots: (Slot & { position: string | null })[];
}
