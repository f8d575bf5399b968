import type { HealthSession } from '@/outbox/health';
import { isSourceError, type SourceError } from '@/outbox/source-error';
import { activityJob, type Job, planJobs } from './jobs';
import { isDue, optionsFor } from './plan-round';
import { recordAnswers, recordFailure, recordJobError, recordSurvey, recordTimeout } from './record-round';
import { type Round, timeoutOf } from './round';

/** How far a round has come. It outlasts a transaction that a failed job has ended. */
interface Progress {
  /** When it first had a connection. With the wait for one, a busy server's heavy jobs would be postponed for ever. */
  startedAt?: number;
  /** By job. One that is absent runs if it is due. */
  outcomes: Map<string, 'retry' | 'finished'>;
  running?: { job: Job; startedAt: number };
}

async function runJob(round: Round, progress: Progress, session: HealthSession, job: Job): Promise<void> {
  const outcome = progress.outcomes.get(job.name);
  if (outcome === 'finished') return;
  progress.startedAt ??= performance.now();
  if (outcome !== 'retry' && !isDue(round, job, performance.now() - progress.startedAt)) return;

  progress.running = { job, startedAt: performance.now() };
  const result = await session.ask(job.probes, optionsFor(round, job));
  progress.running = undefined;

  recordAnswers(round, job, result);
  progress.outcomes.set(job.name, 'finished');
}

async function runJobs(round: Round, progress: Progress, session: HealthSession): Promise<void> {
  // The server's activity comes first. It needs no lock on the table, and names the holder if the rest is blocked.
  await runJob(round, progress, session, activityJob);

  const survey = await session.survey();
  const { jobs, tooCostly } = planJobs(survey);
  recordSurvey(round, survey, tooCostly);

  for (const job of jobs) await runJob(round, progress, session, job);
}

/** Whether the other jobs may still succeed. A server too slow to report its own activity is asked nothing more. */
function concernsJobAlone({ failure }: SourceError, job: Job): boolean {
  return failure === 'timedOut' ? job !== activityJob : failure !== 'unreachable' && failure !== 'locked';
}

/** Brings `state.readings` up to date in one transaction. If a job fails, the remaining jobs get a new one. */
export async function readRound(round: Round): Promise<void> {
  const { source, state } = round;
  const progress: Progress = { outcomes: new Map() };
  state.failure = null;
  if (round.kind === 'everything') {
    state.schedules = {};
    // Errors are read only while a row fails, so those of rows that have been erased would stay.
    delete state.readings.errors;
  }

  for (;;) {
    try {
      return await source.outbox.health.read(
        (session) => runJobs(round, progress, session),
        timeoutOf(round),
      );
    } catch (error) {
      if (!isSourceError(error)) throw error;
      if (!progress.running || !concernsJobAlone(error, progress.running.job))
        return recordFailure(round, error);

      const { job, startedAt } = progress.running;
      progress.running = undefined;
      if (error.failure === 'timedOut') {
        progress.outcomes.set(job.name, recordTimeout(round, job));
      } else {
        recordJobError(round, job, error, performance.now() - startedAt);
        progress.outcomes.set(job.name, 'finished');
      }
    }
  }
}
