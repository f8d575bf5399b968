import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import type { Activity, HorizonHolder, LockHolder } from '@/outbox/postgres/health/activity-probe';
import type { Retries } from '@/outbox/postgres/health/age-probes';
import type { BacklogCounts } from '@/outbox/postgres/health/count-probes';
import type { Answers, ProbeName } from '@/outbox/postgres/health/read-probes';
import { followRows, type ReplayTimes } from './follow-rows';
import { answered, type Answered, type Memory } from './memory';
import { changeOver, withPoint } from './trends';

export const backlogOf = ({ pending, inFlight, scheduled }: BacklogCounts): number =>
  Math.max(pending + (inFlight ?? 0) - (scheduled ?? 0), 0);

/** Keys of `Memory.firstSeen`. */
export const conditions = {
  lock: ({ pid, transaction }: LockHolder): string => `lock ${pid} ${transaction}`,
  horizon: (holder: HorizonHolder): string =>
    `horizon ${'pid' in holder ? holder.pid : holder.name} ${holder.xmin}`,
  idleSlot: ({ name, position }: Activity['slots'][number]): string => `slot ${name} ${position}`,
  bloat: 'bloat',
};

function noteConditions(memory: Memory, { at, answer }: Answered<Activity>, settings: SourceSettings): void {
  const { locks, horizon, slots, tuples } = answer;
  // Autovacuum comes at a fifth of the live rows by default, so half means that it is late.
  const bloated = tuples && tuples.dead >= Math.max(settings.thresholds.deadTuples, tuples.live / 2);
  const keys = [
    ...locks.map(conditions.lock),
    ...slots.filter(({ active }) => !active).map(conditions.idleSlot),
    ...(horizon ? [conditions.horizon(horizon)] : []),
    ...(bloated ? [conditions.bloat] : []),
  ];
  memory.firstSeen = Object.fromEntries(keys.map((key) => [key, memory.firstSeen[key] ?? at]));
}

/** Rows that came in and are no longer live have left. Returns whether the counts show the relay at work. */
function noteCounts(
  memory: Memory,
  { at, answer, partial }: Answered<BacklogCounts>,
  settings: SourceSettings,
): boolean {
  const { trends } = memory;
  const { window } = settings.sampling;
  const activity = answered(memory, 'activity');
  const inserted = activity?.at === at && !settings.where ? activity.answer.inserted : null;
  // The server's counters start again after a crash.
  if (partial || (inserted ?? Infinity) < (trends.inserted.at(-1)?.value ?? 0))
    trends.inserted = trends.departed = [];
  trends.backlog = partial ? [] : withPoint(trends.backlog, { at, value: backlogOf(answer) }, window);
  const shrank = (changeOver(trends.backlog.slice(-2))?.rows ?? 0) < 0;
  if (partial || inserted === null) return shrank;

  const live = answer.pending + (answer.inFlight ?? 0) + (answered(memory, 'dead')?.answer.count ?? 0);
  trends.inserted = withPoint(trends.inserted, { at, value: inserted }, window);
  trends.departed = withPoint(trends.departed, { at, value: inserted - live }, window);
  const [came = 0, left = 0] = [trends.inserted, trends.departed].map(
    (points) => changeOver(points.slice(-2))?.rows,
  );
  // The counters lag behind the table, so only a clear outflow counts.
  return shrank || left >= Math.max(settings.thresholds.trendRows, came / 2);
}

/** The attempts made on the last sample of retrying rows, scaled to all of them. A row that left was tried once more. */
function retryRate(before: Answered<Retries> | undefined, { at, answer }: Answered<Retries>): number | null {
  if (!before || before.at >= at) return answer.count === 0 ? 0 : null;
  const { sample, count } = before.answer;
  if (sample.length === 0) return 0;
  if (sample.some(({ id }) => id === null)) return null;
  const attempts = sample.reduce((sum, row) => {
    const now = answer.watched.find(({ id }) => id === row.id);
    return sum + (now ? Math.max((now.attempts ?? 0) - (row.attempts ?? 0), 0) : 1);
  }, 0);
  return (attempts / sample.length) * (count / ((at - before.at) / second));
}

/** Compares the round that was read at `at` with what came before it. */
export async function learn(
  memory: Memory,
  before: Memory,
  at: number,
  settings: SourceSettings,
  replayTimes: ReplayTimes,
): Promise<void> {
  function fresh<Name extends ProbeName>(name: Name): Answered<Answers[Name]> | undefined {
    const reading = answered(memory, name);
    return reading?.at === at ? reading : undefined;
  }
  const [activity, backlog, dead, ages, retries, deliveries] = [
    fresh('activity'),
    fresh('backlog'),
    fresh('dead'),
    fresh('ages'),
    fresh('retries'),
    fresh('deliveries'),
  ];
  const { window } = settings.sampling;
  let progress = false;

  if (activity) {
    memory.startedAt ??= at;
    noteConditions(memory, activity, settings);
  }
  if (dead)
    memory.trends.dead = dead.partial
      ? []
      : withPoint(memory.trends.dead, { at, value: dead.answer.count }, window);
  if (backlog) progress = noteCounts(memory, backlog, settings);
  if (retries) memory.retriesPerSecond = retryRate(answered(before, 'retries'), retries);
  if (ages) {
    for (const kind of ['due', 'claimed'] as const) {
      const { rows, moved } = await followRows(memory[kind], ages.answer[kind], at, replayTimes);
      memory[kind] = rows;
      progress ||= moved;
    }
    // With no history yet, an empty window of deliveries is all that there is to go by.
    memory.quietSince ??= deliveries && !deliveries.partial ? at - window : at;
  }
  const sinceDelivery = deliveries?.answer.secondsSinceLast ?? null;
  if (progress) memory.quietSince = at;
  else if (sinceDelivery !== null)
    memory.quietSince = Math.max(memory.quietSince ?? 0, at - sinceDelivery * second);
}
