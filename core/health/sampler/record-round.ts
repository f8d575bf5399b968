import { second } from '@/contract/duration';
import { formatSeconds } from '@/contract/quantities';
import { maskerFor } from '@/core/masking/masker';
import { errorLineOf } from '@/core/triage/causes/cause-of';
import type { ProbeResult, Survey } from '@/outbox/health';
import type { ProbeName } from '@/outbox/health-answers';
import type { Failure, SourceError } from '@/outbox/source-error';
import { allJobs, type Job } from './jobs';
import { runsOnSpareBudget } from './plan-round';
import { type Round, scheduleOf, timeoutOf } from './round';
import { afterRun, restAfterTimeout } from './schedule';
import { answered, type ReadFailure } from './state';

function leaveUnanswered({ state, at }: Round, names: ProbeName[], reason: string, failed: boolean): void {
  for (const name of names) state.readings[name] = { at, reason, failed };
}

function chargeTo(round: Round, job: Job, costMs: number): void {
  const { source, state, at } = round;
  state.schedules[job.name] = afterRun(scheduleOf(round, job), job, at, costMs, source.settings.sampling);
}

function chargeToAll(round: Round, costMs: number): void {
  chargeTo(round, allJobs, costMs);
  if (round.meter) round.meter.ms += costMs;
}

function charge(round: Round, job: Job, costMs: number): void {
  if (!runsOnSpareBudget(round, job)) chargeTo(round, job, costMs);
  chargeToAll(round, costMs);
}

/** The server's message can quote a value that it could not cast. */
function maskedMessage({ source }: Round, error: SourceError): string {
  return maskerFor(source.settings).text(error.message.slice(0, 500));
}

export function recordSurvey(round: Round, survey: Survey, tooCostly: ProbeName[]): void {
  chargeToAll(round, survey.costMs);
  round.state.mappingProblem = survey.mappingProblem;
  round.state.unindexed = survey.unindexed;
  round.state.columns = survey.columns;
  leaveUnanswered(round, tooCostly, 'The table is large, and no index finds its latest rows by time.', false);
}

export function recordAnswers(round: Round, job: Job, { answers, partial, costMs }: ProbeResult): void {
  const { source, state, at } = round;
  // Masked now, since the state is stored.
  for (const row of answers.errors ?? []) row.error = errorLineOf(source.settings, row.error);
  for (const name of job.probes)
    Object.assign(state.readings, { [name]: { at, answer: answers[name], partial } });
  if (!partial) scheduleOf(round, job).boundedUntil = 0;
  // Bounded reads have half of the job's share. The other half pays for attempts at a whole read.
  charge(round, job, partial ? 2 * costMs : costMs);
}

/** After its first timeout a job is tried again at once, as a bounded read. After a second it rests. */
export function recordTimeout(round: Round, job: Job): 'retry' | 'finished' {
  const { state, at, source } = round;
  const schedule = scheduleOf(round, job);
  chargeToAll(round, timeoutOf(round));
  const fittedBefore = job.probes.some((name) => answered(state, name)?.partial === false);
  const restUntil = at + restAfterTimeout(job, fittedBefore, source.settings.sampling);
  if (schedule.boundedUntil <= at) {
    schedule.boundedUntil = restUntil;
    return 'retry';
  }
  const reason = `Even a bounded read took over ${formatSeconds(timeoutOf(round) / second)}.`;
  leaveUnanswered(round, job.probes, reason, false);
  schedule.nextAt = restUntil;
  return 'finished';
}

export function recordJobError(round: Round, job: Job, error: SourceError, costMs: number): void {
  leaveUnanswered(round, job.probes, maskedMessage(round, error), true);
  charge(round, job, costMs);
}

const failureKinds: Partial<Record<Failure, ReadFailure['kind']>> = {
  locked: 'lock',
  denied: 'privilege',
  unreachable: 'connection',
  timedOut: 'connection',
};

/** For an error that keeps the whole table from being read. */
export function recordFailure(round: Round, error: SourceError): void {
  round.state.failure = {
    kind: failureKinds[error.failure] ?? 'mapping',
    message: maskedMessage(round, error),
  };
}
