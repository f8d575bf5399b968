import type { SourceSettings } from '@/contract/config/source';
import { minute, second } from '@/contract/duration';
import type { Job } from './jobs';

type Sampling = SourceSettings['sampling'];

export interface Schedule {
  nextAt: number;
  /** When the job's share of the budget will have covered all its runs. A time in the past means unused budget. */
  paidUntil: number;
  /** Until then it runs only as a bounded read. */
  boundedUntil: number;
}

/** A cheap job may keep this much unused budget, so that one slow run, or the first minutes of an incident, do not leave its figure old. */
export const mostCreditMs = 2 * minute;

export function newSchedule(at: number): Schedule {
  return { nextAt: at, paidUntil: at - 20 * second, boundedUntil: 0 };
}

const timeToEarn = (job: Job, costMs: number, { budget }: Sampling): number => costMs / (job.share * budget);

export function afterRun(
  schedule: Schedule,
  job: Job,
  at: number,
  costMs: number,
  sampling: Sampling,
): Schedule {
  const paidUntil = Math.max(schedule.paidUntil, at - mostCreditMs) + timeToEarn(job, costMs, sampling);
  return { ...schedule, paidUntil, nextAt: Math.max(at + job.rounds * sampling.interval, paidUntil) };
}

/**
 * Attempts at a whole read and bounded reads have half of the job's share each. A read that fitted last time is
 * tried again sooner, since the server may only have stalled.
 */
export function restAfterTimeout(job: Job, fittedBefore: boolean, sampling: Sampling): number {
  const earned = timeToEarn(job, 2 * sampling.timeout, sampling);
  return fittedBefore ? Math.min(earned, 12 * sampling.timeout) : earned;
}
