import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import type {
  Activity,
  HorizonHolder,
  LockHolder,
  Retries,
  BacklogCounts,
  Answers,
  ProbeName,
} from '@/outbox/health-answers';
import { followRows, type ReplayTimes } from './follow-rows';
import { followUndelivered, noteRestingSlots } from './follow-undelivered';
import { answered, type Answered, type SamplerState } from './state';
import { changeOver, withPoint } from './trends';
import { walkedOn } from './walk';

export const backlogOf = ({ pending, inFlight, scheduled }: BacklogCounts): number =>
  Math.max(pending + (inFlight ?? 0) - (scheduled ?? 0), 0);

/** Keys of `SamplerState.firstSeen`. */
export const conditions = {
  lock: ({ pid, transaction }: LockHolder): string => `lock ${pid} ${transaction}`,
  horizon: (holder: HorizonHolder): string =>
    `horizon ${'pid' in holder ? holder.pid : holder.name} ${holder.xmin}`,
  idleSlot: ({ name, position }: Activity['slots'][number]): string => `slot ${name} ${position}`,
  bloat: 'bloat',
};

function noteConditions(
  state: SamplerState,
  { at, answer }: Answered<Activity>,
  settings: SourceSettings,
): void {
  const { locks, horizon, slots, tuples } = answer;
  // Autovacuum comes at a fifth of the live rows by default, so half means that it is late.
  const bloated = tuples && tuples.dead >= Math.max(settings.thresholds.deadTuples, tuples.live / 2);
  const keys = [
    ...locks.map(conditions.lock),
    ...slots.filter(({ active }) => !active).map(conditions.idleSlot),
    ...(horizon ? [conditions.horizon(horizon)] : []),
    ...(bloated ? [conditions.bloat] : []),
  ];
  state.firstSeen = Object.fromEntries(keys.map((key) => [key, state.firstSeen[key] ?? at]));
}

/** Rows that were inserted and are no longer pending, in flight or dead have departed. Returns whether the counts show the relay at work. */
function noteCounts(
  state: SamplerState,
  { at, answer, partial }: Answered<BacklogCounts>,
  settings: SourceSettings,
): boolean {
  const { trends } = state;
  const { window } = settings.sampling;
  const activity = answered(state, 'activity');
  const inserted = activity?.at === at && !settings.where ? activity.answer.inserted : null;
  // The server's counters start again after a crash.
  if (partial || (inserted ?? Infinity) < (trends.inserted.at(-1)?.value ?? 0))
    trends.inserted = trends.departed = [];
  trends.backlog = partial ? [] : withPoint(trends.backlog, { at, value: backlogOf(answer) }, window);
  const shrank = (changeOver(trends.backlog.slice(-2))?.rows ?? 0) < 0;
  if (partial || inserted === null) return shrank;

  const live = answer.pending + (answer.inFlight ?? 0) + (answered(state, 'dead')?.answer.count ?? 0);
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
export async function trackChanges(
  state: SamplerState,
  before: SamplerState,
  at: number,
  settings: SourceSettings,
  replayTimes: ReplayTimes,
): Promise<void> {
  function fresh<Name extends ProbeName>(name: Name): Answered<Answers[Name]> | undefined {
    const reading = answered(state, name);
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
    state.startedAt ??= at;
    noteConditions(state, activity, settings);
    noteRestingSlots(state, activity, settings);
  }
  const undelivered = fresh('undelivered');
  if (undelivered) await followUndelivered(state, undelivered, replayTimes);
  if (state.readings.walk?.at === at) state.walk = walkedOn(state.walk, fresh('walk')?.answer);
  if (dead)
    state.trends.dead = dead.partial
      ? []
      : withPoint(state.trends.dead, { at, value: dead.answer.count }, window);
  if (backlog) progress = noteCounts(state, backlog, settings);
  if (retries) state.retriesPerSecond = retryRate(answered(before, 'retries'), retries);
  if (ages) {
    state.followedSince ??= at;
    for (const kind of ['due', 'claimed'] as const) {
      const { rows, moved } = await followRows(state[kind], ages.answer[kind], at, replayTimes);
      state[kind] = rows;
      progress ||= moved;
    }
    // In the first round, the only evidence of a quiet relay is that nothing was delivered within the window.
    state.quietSince ??= deliveries && !deliveries.partial ? at - window : at;
  }
  const sinceDelivery = deliveries?.answer.secondsSinceLast ?? null;
  const movedAt = progress ? at : sinceDelivery === null ? undefined : at - sinceDelivery * second;
  if (movedAt === undefined) return;
  state.movedAt = Math.max(state.movedAt ?? 0, movedAt);
  state.quietSince = Math.max(state.quietSince ?? 0, movedAt);
}
