import type { BatchLoad } from '@/outbox/activity';
import type { BeforeImage, Slicing } from '@/outbox/batches';
import type { KeyWindow } from '@/outbox/sweeps';
import type { Origin } from '@/outbox/undoing';
import { newSpeedometer, type Speedometer } from './speedometer';

/** A sweep's next window, which is read early. */
export interface WindowAhead {
  after: string;
  /** The most that it may have. */
  keys: number;
  startedAt: number;
  /** Undefined if the reading failed. */
  window: Promise<KeyWindow | undefined>;
}

/** What a runner remembers between batches. None of it is needed for safety: a runner that takes over starts afresh. */
export interface Progress {
  /** Rows, or for a sweep keys, in the next batch. */
  size: number;
  /** For a part: how many rows its parent's pace and canary let the next batch change. */
  allowance?: number;
  /** How many keys a sweep tries to skip next, having found nothing to delete. */
  skipAhead?: number;
  windowAhead?: WindowAhead;
  /** The position in the frozen set that this pass has reached. */
  position: number;
  /** This pass has left locked rows behind, of these aggregates. */
  lockedAggregates?: Set<string | null>;
  /** When a pass first left locked rows behind, with no progress since. */
  lockedSince?: number;
  /** Rows skipped for an error, with no row changed since. */
  failuresInARow: number;
  /** Steps in a row that the store or the archive could not record. Each has changed rows in the source and rolled them back. */
  storeFailures: number;
  lastBatch: { startedAt: number; rows: number };
  /** The end of the rest that the server's throttle asked for after the last batch. */
  restUntil: number;
  slicing?: Slicing;
  speedometer: Speedometer;
  /** The runner rests until this time. */
  notBefore: number;
  /** When the checks that are too costly for each batch are next due. */
  nextCheckAt: number;
  /** Tries in a row to detach a partition that failed to lock its table. */
  detachTries?: number;
  canarySentAt?: number;
  /** When so many of the canary's rows had died that it could no longer pass. */
  canaryFailedAt?: number;
  /** For `leaveOutOvertaken`. The search can read the whole table, so a runner makes it once. */
  overtakenIds?: Set<string>;
  /** The position up to which an erasure has gone through its archived copies. */
  copiesThrough?: number;
  /** The before-images that an undo is working through, and why a row that they lack is skipped. */
  origins?: { batchId: number; byId: Map<string, Origin>; skipReason: string };
  /** For a resend: the next archived rows, or why one is skipped, and the checksums of the chunks that they were read from. */
  resentImages?: { byId: Map<string, BeforeImage | string>; checksums: Map<number, string> };
}

export interface BatchDone {
  rows: number;
  /** Absent where the step changed no rows of the source. */
  load?: BatchLoad;
  /** How large the next batch may be. */
  room?: number;
}

/** What a batch changed; or that one row of this many made it fail; or that there were none left to try. */
export type BatchEnd = BatchDone | { halve: number } | 'finished';

/** How long the source may work for one batch. A relay may be waiting for rows that are not finished. */
export const longestBatchMs = { finishedRows: 250, holdingBack: 120, wantedRows: 25 };
export const slowMs = 1000;
const mostRows = 100_000;
const longestSkipAhead = 250_000;
/** With fewer rows than this, a batch's time is mostly round trips, so a smaller one would hold its locks nearly as long. */
export const leastRows = 200;

export const mostBatchBytes = 1.5 * 1024 * 1024;

export function newProgress(): Progress {
  return {
    size: 100,
    position: 0,
    failuresInARow: 0,
    storeFailures: 0,
    lastBatch: { startedAt: 0, rows: 0 },
    restUntil: 0,
    speedometer: newSpeedometer(),
    notBefore: 0,
    nextCheckAt: 0,
  };
}

/** A few rows say little of how long many will take, so the size only doubles until it has passed this. */
const rowsToJudgeBy = 1000;

/** Aims at a short transaction. Only a timeout takes it down to single rows. */
export function nextSize(size: number, tookMs: number, aimMs: number): number {
  const least = tookMs > slowMs ? leastRows / 4 : leastRows;
  const most = Math.min(size * (size > rowsToJudgeBy ? 8 : 2), mostRows);
  return Math.ceil(Math.min(Math.max((size * aimMs) / Math.max(tookMs, 1), least), most));
}

export function nextSkipAhead(skipAhead: number, tookMs: number): number {
  return Math.ceil(
    Math.min(
      (skipAhead * longestBatchMs.finishedRows) / Math.max(tookMs, 1),
      skipAhead * 2,
      longestSkipAhead,
    ),
  );
}

/** A fifth of a second's rows, so that the relay gets them evenly. */
export function largestBatchAt(rowsPerSecond: number | null): number {
  return rowsPerSecond === null ? Infinity : Math.ceil(rowsPerSecond / 5);
}

/** The longest that a resting runner takes to notice a decision. */
export const pollMs = 150;

/** When `rowsPerSecond` allows the next batch. */
export function pacedAt({ lastBatch: { startedAt, rows } }: Progress, rowsPerSecond: number | null): number {
  return rowsPerSecond === null ? 0 : startedAt + (rows / rowsPerSecond) * 1000;
}

/** The pace is read anew each time, so that a change of it cuts a long rest short. */
export function nextBatchAt(progress: Progress, rowsPerSecond: number | null): number {
  return Math.max(progress.notBefore, progress.restUntil, pacedAt(progress, rowsPerSecond));
}
