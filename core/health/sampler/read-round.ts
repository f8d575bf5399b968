import { second } from '@/contract/duration';
import { formatSeconds } from '@/contract/quantities';
import { maskerFor } from '@/core/masking/masker';
import type { Transaction } from '@/outbox/postgres/connection';
import { type AccessPaths, findAccessPaths, preferIndexes } from '@/outbox/postgres/health/access-paths';
import type { WaitingRow } from '@/outbox/postgres/health/age-probes';
import { type ProbeName, type Question, readProbes } from '@/outbox/postgres/health/read-probes';
import { liveStates } from '@/outbox/postgres/health/row-sets';
import type { Mapping } from '@/outbox/postgres/mapping';
import type { Source } from '@/outbox/source';
import { isSourceError, type SourceError } from '@/outbox/source-error';
import { activityJob, type Job, planJobs } from './jobs';
import { answered, type Failure, type Memory } from './memory';
import { afterRun, newSchedule, restAfterTimeout, type Schedule } from './schedule';

/** `budgeted` runs the jobs that are due, `everything` all of them, and `glance` all that are quick. */
export type RoundKind = 'budgeted' | 'everything' | 'glance';

interface Round {
  source: Source;
  memory: Memory;
  at: number;
  kind: RoundKind;
  /** Called before each statement. It throws if the round has been given up. */
  stillWanted(): void;
}

/** A glance makes the thorough reads only up to this many pending and dead rows. */
const glanceRows = 10_000;
/** Thorough jobs wait for the next round once this one has taken so long, so that health is stored first. */
const roundPatienceMs = second;
/** "Read now" lets each statement run this much longer. */
const readNowPatience = 6;

export function timeoutOf({ source, kind }: Pick<Round, 'source' | 'kind'>): number {
  const { timeout } = source.settings.sampling;
  return kind === 'everything' ? Math.min(timeout * readNowPatience, 60 * second) : timeout;
}

/** A mapping is resolved anew every so often, and after any error, and its paths with it. */
const pathsByMapping = new WeakMap<Mapping, AccessPaths>();

function questionOf({ memory }: Round, mapping: Mapping, paths: Question['paths']): Question {
  const ids = (rows: WaitingRow[] = []): string[] => rows.flatMap(({ id }) => id ?? []);
  const retrying = ids(answered(memory, 'retries')?.answer.sample);
  return { mapping, paths, watched: { due: ids(memory.due), claimed: ids(memory.claimed), retrying } };
}

function leaveUnanswered({ memory, at }: Round, names: ProbeName[], reason: string, failed: boolean): void {
  for (const name of names) memory.readings[name] = { at, reason, failed };
}

async function plan(round: Round, transaction: Transaction, mapping: Mapping): Promise<[Job[], Question]> {
  let paths = pathsByMapping.get(mapping);
  if (paths) await preferIndexes(transaction);
  else pathsByMapping.set(mapping, (paths = await findAccessPaths(transaction, mapping)));
  const { sets, mappingProblem } = paths;
  round.memory.mappingProblem = mappingProblem;
  round.memory.unindexed = liveStates.filter((state) => sets[state]?.indexed === false);
  const question = questionOf(round, mapping, sets);
  const { jobs, tooCostly } = planJobs(question);
  leaveUnanswered(round, tooCostly, 'The table is large, and no index finds its latest rows by time.', false);
  return [jobs, question];
}

function scheduleOf({ memory, at }: Round, job: Job): Schedule {
  return (memory.schedules[job.name] ??= newSchedule(at));
}

function isWanted(round: Round, job: Job, elapsedMs: number): boolean {
  const { memory, at, kind } = round;
  if (kind !== 'glance') {
    const putOff = kind === 'budgeted' && job.thorough && elapsedMs > roundPatienceMs;
    return scheduleOf(round, job).nextAt <= at && !putOff;
  }
  const rows =
    (answered(memory, 'backlog')?.answer.pending ?? 0) + (answered(memory, 'dead')?.answer.count ?? 0);
  return !job.thorough || rows <= glanceRows;
}

async function run(round: Round, transaction: Transaction, job: Job, question: Question): Promise<void> {
  const { memory, at } = round;
  const { sampling } = round.source.settings;
  const schedule = scheduleOf(round, job);
  const bound = schedule.boundedUntil > at ? sampling.boundedRows : undefined;
  const { answers, partial, costMs } = await readProbes(transaction, job.probes, { ...question, bound });
  round.stillWanted();
  for (const name of job.probes)
    Object.assign(memory.readings, { [name]: { at, answer: answers[name], partial } });
  if (!partial) schedule.boundedUntil = 0;
  memory.schedules[job.name] = afterRun(schedule, job, at, partial ? 2 * costMs : costMs, sampling);
}

function failureOf(error: SourceError, message: string): Failure {
  if (error.failure === 'locked') return { kind: 'lock', message };
  if (error.failure === 'denied') return { kind: 'privilege', message };
  const down = error.failure === 'unreachable' || error.failure === 'timedOut';
  return { kind: down ? 'connection' : 'mapping', message };
}

/** Returns whether the job is over for this round; after its first timeout it is tried as a bounded read. */
function recordTimeout(round: Round, job: Job): boolean {
  const { memory, at, source } = round;
  const schedule = scheduleOf(round, job);
  const fittedBefore = job.probes.some((name) => answered(memory, name)?.partial === false);
  const restUntil = at + restAfterTimeout(job, fittedBefore, source.settings.sampling);
  if (schedule.boundedUntil <= at) {
    schedule.boundedUntil = restUntil;
    return false;
  }
  const reason = `Even a bounded read took over ${formatSeconds(timeoutOf(round) / second)}.`;
  leaveUnanswered(round, job.probes, reason, false);
  schedule.nextAt = restUntil;
  return true;
}

function recordError(round: Round, job: Job, message: string, costMs: number): void {
  const { memory, at, source } = round;
  leaveUnanswered(round, job.probes, message, true);
  memory.schedules[job.name] = afterRun(scheduleOf(round, job), job, at, costMs, source.settings.sampling);
}

/** Brings `memory.readings` up to date, in one transaction; a job that fails costs the others a new one. */
export async function readRound(round: Round): Promise<void> {
  const { source, memory } = round;
  const began = performance.now();
  const over = new Set<string>();
  const retried = new Set<string>();
  let inHand: { job: Job; began: number } | undefined;

  async function runWanted(transaction: Transaction, jobs: Job[], question: Question): Promise<void> {
    for (const job of jobs) {
      round.stillWanted();
      if (over.has(job.name)) continue;
      if (!retried.has(job.name) && !isWanted(round, job, performance.now() - began)) continue;
      inHand = { job, began: performance.now() };
      await run(round, transaction, job, question);
      inHand = undefined;
      over.add(job.name);
    }
  }
  async function work(transaction: Transaction, mapping: Mapping): Promise<void> {
    await runWanted(transaction, [activityJob], questionOf(round, mapping, {}));
    await runWanted(transaction, ...(await plan(round, transaction, mapping)));
  }

  memory.failure = null;
  if (round.kind === 'everything') memory.schedules = {};
  for (;;) {
    try {
      const statementMs = timeoutOf(round);
      return await source.read(work, { statementMs, lockMs: Math.min(second, statementMs / 2) });
    } catch (error) {
      round.stillWanted();
      if (!isSourceError(error)) throw error;
      // The server's message can quote a value that it could not cast.
      const message = maskerFor(source.settings).text(error.message.slice(0, 500));
      const timedOut = error.failure === 'timedOut';
      // A server that cannot even say what it is doing has stalled, and no more is asked of it.
      const stalled = timedOut && inHand?.job === activityJob;
      if (!inHand || stalled || error.failure === 'unreachable' || error.failure === 'locked') {
        memory.failure = failureOf(error, message);
        return;
      }
      if (!timedOut) recordError(round, inHand.job, message, performance.now() - inHand.began);
      (timedOut && !recordTimeout(round, inHand.job) ? retried : over).add(inHand.job.name);
      inHand = undefined;
    }
  }
}
