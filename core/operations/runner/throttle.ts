// Sizes batches and rests by what the server's other sessions feel of them.
import type { SourceSettings } from '@/contract/config/source';
import type { HoldingBackReason } from '@/contract/speed';
import type { BatchLoad } from '@/outbox/activity';
import type { Slicing } from '@/outbox/batches';
import { longestBatchMs, slowMs } from './progress';

/** One for each server, so that all runs on it share one budget. */
export interface Throttle {
  /** How long the source may work without a rest. */
  sliceMs: number;
  /** The rests, as a multiple of the work. */
  restRatio: number;
  restUntil: number;
  lastTrace?: string;
  othersSeenAt: number;
  usualCommitMs?: number;
  slowCommitsInARow: number;
  /** Running means of how much higher each was after a batch than before it. */
  rise: { working: number; waiting: number; relayMs: number };
  strain?: { reason: HoldingBackReason; at: number };
}

export interface Verdict {
  /** How long the source may work for the next batch. */
  batchMs: number;
  slicing?: Slicing;
  restUntil: number;
  /** Null at full speed. */
  reason: HoldingBackReason | null;
}

/** A session shows only while it works, so one that was seen counts for a while. */
const memoryMs = 5000;
const sliceMs = { least: 3, first: 5, most: 8 };
/** A slow commit is cured by shorter slices. Only a server that stays behind needs long rests. */
const restRatio = { least: 1, forCommits: 2, most: 10 };
const longestRestMs = 5000;
/** One reading is mostly chance, so it moves a running mean by this share. */
const weight = 0.2;

export function newThrottle(): Throttle {
  return {
    sliceMs: sliceMs.first,
    restRatio: restRatio.least,
    restUntil: 0,
    othersSeenAt: -Infinity,
    slowCommitsInARow: 0,
    rise: { working: 0, waiting: 0, relayMs: 0 },
  };
}

function takeInActivity(throttle: Throttle, { before, after }: BatchLoad, now: number): void {
  // A server that shows no sessions is not known to be idle.
  if (!before) throttle.othersSeenAt = now;
  for (const { trace } of [before, after].filter((activity) => activity !== null)) {
    if (trace !== (throttle.lastTrace ?? trace)) throttle.othersSeenAt = now;
    throttle.lastTrace = trace;
  }
  if (before && after)
    for (const name of ['working', 'waiting', 'relayMs'] as const)
      throttle.rise[name] += weight * (after[name] - before[name] - throttle.rise[name]);
}

function takeInCommit(throttle: Throttle, { commitMs }: BatchLoad, maxDelay: number): void {
  const usual = throttle.usualCommitMs ?? commitMs ?? 0;
  throttle.slowCommitsInARow = (commitMs ?? 0) > usual + maxDelay ? throttle.slowCommitsInARow + 1 : 0;
  // It falls at once and rises slowly, so that it follows a change of disk or standby, and not our own load.
  if (commitMs !== undefined) throttle.usualCommitMs = Math.min(commitMs, usual + 0.002 * (commitMs - usual));
}

/** The gravest sign that the budget is overdrawn. */
function strainOf(
  { rise, slowCommitsInARow }: Throttle,
  { before, after, workMs, commitMs = 0 }: BatchLoad,
  { maxDelay, maxReplicaLag }: SourceSettings['pace'],
  hasOthers: boolean,
): HoldingBackReason | undefined {
  if (((after ?? before)?.standbyLagMs ?? 0) > maxReplicaLag / 2) return 'replicaLag';
  if (workMs + commitMs > slowMs) return 'slowBatches';
  if (!hasOthers) return undefined;
  if (rise.relayMs > maxDelay) return 'relayLatency';
  if (rise.waiting > 1) return 'diskWaits';
  if (rise.working > 2) return 'activeSessions';
  // Any disk is slow now and then, as when the server starts a new WAL file, and no rest prevents that.
  return slowCommitsInARow > 1 ? 'slowCommits' : undefined;
}

/** Backs off quickly, and recovers slowly. */
function adjust(throttle: Throttle, strain: HoldingBackReason | undefined): void {
  const recovered = Math.max(throttle.restRatio * 0.95, restRatio.least);
  const most = strain === 'slowCommits' ? restRatio.forCommits : restRatio.most;
  throttle.restRatio = strain ? Math.max(Math.min(throttle.restRatio * 1.5, most), recovered) : recovered;
  throttle.sliceMs = Math.min(
    Math.max(throttle.sliceMs * (strain ? 0.7 : 1.02), sliceMs.least),
    sliceMs.most,
  );
}

/** Takes in what a batch saw, and says how the run goes on. */
export function judgeLoad(
  throttle: Throttle,
  load: BatchLoad,
  pace: SourceSettings['pace'],
  now: number,
): Verdict {
  takeInActivity(throttle, load, now);
  takeInCommit(throttle, load, pace.maxDelay);
  const hasOthers = now - throttle.othersSeenAt < memoryMs;
  const strain = strainOf(throttle, load, pace, hasOthers);
  adjust(throttle, strain);
  if (strain) throttle.strain = { reason: strain, at: now };
  const lately = throttle.strain && now - throttle.strain.at < memoryMs ? throttle.strain.reason : undefined;
  const reason = lately ?? (hasOthers ? 'otherSessions' : null);
  if (!reason) return fullSpeed;
  const { workMs, commitMs = 0, restedMs = 0 } = load;
  const owedMs = Math.max((workMs + commitMs) * throttle.restRatio - restedMs, 0);
  throttle.restUntil = Math.min(Math.max(throttle.restUntil, now) + owedMs, now + longestRestMs);
  const batchMs = longestBatchMs.holdingBack;
  // Longer rests come after the commit, when no row is locked.
  const slicing = {
    count: Math.ceil(batchMs / throttle.sliceMs),
    restRatio: Math.min(throttle.restRatio, restRatio.forCommits),
  };
  return { batchMs, slicing, restUntil: throttle.restUntil, reason };
}

export const fullSpeed: Verdict = { batchMs: longestBatchMs.finishedRows, restUntil: 0, reason: null };
