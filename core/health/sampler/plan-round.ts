import { second } from '@/contract/duration';
import type { ProbeOptions } from '@/outbox/health';
import type { WaitingRow } from '@/outbox/health-answers';
import type { RowReference, UndeliveredRow } from '@/outbox/row-patterns';
import { allJobs, type Job } from './jobs';
import { type Round, scheduleOf } from './round';
import { answered } from './state';

/** A quick reading runs the heavy jobs only up to this many pending and dead rows. */
const quickReadingRows = 10_000;
/** Once a round has taken this long, heavy jobs wait for the next, so that the verdict is stored without delay. */
const postponeAfterMs = second;

const referencesTo = (rows: UndeliveredRow[]): RowReference[] =>
  rows.flatMap(({ id, state }) => (id === null ? [] : [{ id, state }]));

/** The rows that have failed, or may have, among those that a finding would name. */
function rowsToQuote({ state }: Round): RowReference[] {
  const { head = [], old = [] } = answered(state, 'undelivered')?.answer ?? {};
  const rows = [
    ...head,
    ...state.undelivered.filter(({ isDated }) => !isDated).slice(0, 5),
    ...old.slice(0, 5),
  ];
  return referencesTo(rows.filter(({ hasError }) => hasError !== false));
}

/** Some jobs only explain why rows wait. While none does, they cost the source nothing. */
function hasUse(round: Round, { name }: Job): boolean {
  if (name === 'errors') return rowsToQuote(round).length > 0;
  if (name !== 'waiting' && name !== 'taken') return true;
  const { stoppedAfter, overdueAfter } = round.source.settings.thresholds;
  const { oldestSeconds, due = [] } = answered(round.state, 'ages')?.answer ?? {};
  const seconds = Math.max(oldestSeconds ?? 0, ...due.map(({ waitSeconds }) => waitSeconds ?? 0));
  return seconds * second >= Math.min(stoppedAfter, overdueAfter);
}

/** No table is healthy before one clear pass of the walk, so that pass may spend what the other jobs leave of the budget. */
export function runsOnSpareBudget(round: Round, job: Job): boolean {
  const { state, at } = round;
  const { after, isClear, wasClear } = state.walk;
  if (job.name !== 'walk' || after === null || !isClear || wasClear) return false;
  const { nextAt, boundedUntil } = scheduleOf(round, job);
  return nextAt > at && boundedUntil <= at && scheduleOf(round, allJobs).paidUntil <= at;
}

export function isDue(round: Round, job: Job, elapsedMs: number): boolean {
  const { state, at, kind } = round;
  if (!hasUse(round, job)) return false;
  if (kind === 'walk') return job.name === 'walk';
  if (kind === 'quick') {
    const rows =
      (answered(state, 'backlog')?.answer.pending ?? 0) + (answered(state, 'dead')?.answer.count ?? 0);
    return !job.heavy || rows <= quickReadingRows;
  }
  const postponed = kind === 'budgeted' && job.heavy && elapsedMs > postponeAfterMs;
  return (scheduleOf(round, job).nextAt <= at || runsOnSpareBudget(round, job)) && !postponed;
}

/** The rows that a job looks up again, and its bound if it lately ran out of time. */
export function optionsFor(round: Round, job: Job): ProbeOptions {
  const { source, state, at } = round;
  const ids = (rows: WaitingRow[] = []): string[] => rows.flatMap(({ id }) => id ?? []);
  const retrying = ids(answered(state, 'retries')?.answer.sample);
  return {
    watched: {
      due: ids(state.due),
      claimed: ids(state.claimed),
      retrying,
      undelivered: referencesTo(state.undelivered),
      quoted: rowsToQuote(round),
      walkAfter: state.walk.after,
    },
    bound: scheduleOf(round, job).boundedUntil > at ? source.settings.sampling.boundedRows : undefined,
  };
}
