// Sizes batches and rests by what the server's other sessions feel of them.
import type { SourceSettings } from '@/contract/config/source';
import type { HoldingBackReason } from '@/contract/speed';
import type { BatchLoad } from '@/outbox/activity';
import { longestBatchMs, slowMs } from './progress';

/** One for each server, so that all runs on it share one budget. */
export interface Throttle {
  /** How long the source may work for the next batch. */
  batchMs: number;
  /** The rest after a batch, as a multiple of its work. */
  restRatio: number;
  restUntil: number;
  lastTrace?: string;
  othersSeenAt: number;
  usualCommitMs?: number;
  /** Running means of how much higher each was after a batch than before it. */
  rise: { working: number; waiting: number; relayMs: number };
  strain?: { reason: HoldingBackReason; at: number };
}

export interface Verdict {
  batchMs: number;
  restUntil: number;
  /** Null at full speed. */
  reason: HoldingBackReason | null;
}

/** A session shows only while it works, so one that was seen counts for a while. */
const memoryMs = 5000;
const batchMs = { least: 4, first: 10, most: 40 };
/** A slow commit is cured by smaller batches. Only a server that stays behind needs long rests. */
const restRatio = { least: 0.25, forCommits: 1, most: 10 };
const longestRestMs = 5000;
/** One reading is mostly chance, so it moves a running mean by this share. */
const weight = 0.1;

export function newThrottle(): Throttle {
  return {
    batchMs: batchMs.first,
    restRatio: restRatio.least,
    restUntil: 0,
    othersSeenAt: -Infinity,
    rise: { working: 0, waiting: 0, relayMs: 0 },
  };
}

function takeIn(throttle: Throttle, { before, after, commitMs }: BatchLoad, now: number): void {
  // A server that shows no sessions is not known to be idle.
  if (!before) throttle.othersSeenAt = now;
  for (const { trace } of [before, after].filter((activity) => activity !== null)) {
    if (trace !== (throttle.lastTrace ?? trace)) throttle.othersSeenAt = now;
    throttle.lastTrace = trace;
  }
  if (before && after)
    for (const name of ['working', 'waiting', 'relayMs'] as const)
      throttle.rise[name] += weight * (after[name] - before[name] - throttle.rise[name]);
  if (commitMs === undefined) return;
  // It falls at once and rises slowly, so that it follows a change of disk or standby, and not our own load.
  const usual = throttle.usualCommitMs ?? commitMs;
  throttle.usualCommitMs = Math.min(commitMs, usual + 0.002 * (commitMs - usual));
}

/** The gravest sign that the budget is overdrawn. */
function strainOf(
  { rise, usualCommitMs = 0 }: Throttle,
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
  return commitMs > usualCommitMs + maxDelay ? 'slowCommits' : undefined;
}

/** Backs off quickly, and recovers slowly. */
function adjust(throttle: Throttle, strain: HoldingBackReason | undefined): void {
  const { restRatio: ratio } = throttle;
  if (!strain) {
    throttle.batchMs = Math.min(throttle.batchMs * 1.01, batchMs.most);
    throttle.restRatio = Math.max(ratio * 0.97, restRatio.least);
    return;
  }
  throttle.batchMs = Math.max(throttle.batchMs * 0.7, batchMs.least);
  throttle.restRatio =
    strain === 'slowCommits'
      ? Math.max(Math.min(ratio * 1.5, restRatio.forCommits), ratio * 0.97)
      : Math.min(Math.max(ratio * 1.5, 1), restRatio.most);
}

/** Takes in what a batch saw, and says how the run goes on. */
export function judgeLoad(
  throttle: Throttle,
  load: BatchLoad,
  pace: SourceSettings['pace'],
  now: number,
): Verdict {
  takeIn(throttle, load, now);
  const hasOthers = now - throttle.othersSeenAt < memoryMs;
  const strain = strainOf(throttle, load, pace, hasOthers);
  adjust(throttle, strain);
  if (strain) throttle.strain = { reason: strain, at: now };
  const lately = throttle.strain && now - throttle.strain.at < memoryMs ? throttle.strain.reason : undefined;
  const reason = lately ?? (hasOthers ? 'otherSessions' : null);
  if (!reason) return fullSpeed;
  const restMs = Math.min((load.workMs + (load.commitMs ?? 0)) * throttle.restRatio, longestRestMs);
  throttle.restUntil = Math.max(throttle.restUntil, now) + restMs;
  return { batchMs: throttle.batchMs, restUntil: throttle.restUntil, reason };
}

export const fullSpeed: Verdict = { batchMs: longestBatchMs.finishedRows, restUntil: 0, reason: null };
