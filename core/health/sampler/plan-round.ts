import { second } from '@/contract/duration';
import type { ProbeOptions } from '@/outbox/health';
import type { WaitingRow } from '@/outbox/health-answers';
import type { Job } from './jobs';
import { type Round, scheduleOf } from './round';
import { answered } from './state';

/** A quick reading runs the heavy jobs only up to this many pending and dead rows. */
const quickReadingRows = 10_000;
/** Once a round has taken this long, heavy jobs wait for the next, so that the verdict is stored without delay. */
const postponeAfterMs = second;

export function isDue(round: Round, job: Job, elapsedMs: number): boolean {
  const { state, at, kind } = round;
  if (kind === 'quick') {
    const rows =
      (answered(state, 'backlog')?.answer.pending ?? 0) + (answered(state, 'dead')?.answer.count ?? 0);
    return !job.heavy || rows <= quickReadingRows;
  }
  const postponed = kind === 'budgeted' && job.heavy && elapsedMs > postponeAfterMs;
  return scheduleOf(round, job).nextAt <= at && !postponed;
}

/** The rows that a job looks up again, and its bound if it lately ran out of time. */
export function optionsFor(round: Round, job: Job): ProbeOptions {
  const { source, state, at } = round;
  const ids = (rows: WaitingRow[] = []): string[] => rows.flatMap(({ id }) => id ?? []);
  const retrying = ids(answered(state, 'retries')?.answer.sample);
  return {
    watched: { due: ids(state.due), claimed: ids(state.claimed), retrying },
    bound: scheduleOf(round, job).boundedUntil > at ? source.settings.sampling.boundedRows : undefined,
  };
}
