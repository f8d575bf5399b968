// Finds pending rows that the relay leaves where they are, and what sets them apart.
import { second } from '@/contract/duration';
import { type Answered, answered } from '@/core/health/sampler/state';
import { maskerFor } from '@/core/masking/masker';
import type { RowTrait, Waiting, WaitingGroup } from '@/outbox/row-patterns';
import type { Facts } from './facts';

export interface LeftRows {
  trait: RowTrait;
  /** Those that have been due for `overdueAfter`. */
  groups: WaitingGroup[];
  /** Newer rows have been delivered while these were due. */
  arePassedOver: boolean;
}

export const rowsIn = (groups: WaitingGroup[]): number => groups.reduce((sum, { count }) => sum + count, 0);
const attemptsOf = ({ attempts }: WaitingGroup): number => attempts ?? 0;
const distinct = (values: (string | null)[]): string[] =>
  [...new Set(values)].filter((value) => value !== null).sort();

/** The groups of waiting rows, unless some rows were left out. */
export function wholeWaiting({ state }: Facts): Answered<Waiting> | undefined {
  const reading = answered(state, 'waiting');
  return reading?.answer.isWhole && !reading.partial ? reading : undefined;
}

/** When the newest delivered row that was seen was created. */
export function newestDeliveredAt({ state }: Facts): number | undefined {
  const taken = answered(state, 'taken');
  const seconds = taken?.answer.newestSeconds ?? null;
  return taken && seconds !== null ? taken.at - seconds * second : undefined;
}

/** Whether the relay has gone on to rows that came well after this time. Several workers swap only close neighbours. */
export function hasGonePast(facts: Facts, dueAt: number): boolean {
  const { state, settings } = facts;
  const { stoppedAfter } = settings.thresholds;
  const deliveredAt = newestDeliveredAt(facts);
  if (deliveredAt !== undefined) return deliveredAt - dueAt >= stoppedAfter;
  // Where no delivered row is kept, the longest-waiting rows stay as they are while the relay is seen at work.
  const [first] = state.due;
  const othersFail = (answered(state, 'retries')?.answer.count ?? 0) > 0 && (state.retriesPerSecond ?? 0) > 0;
  return !!first && !othersFail && (state.movedAt ?? 0) - Math.max(first.seenAt, dueAt) >= stoppedAfter;
}

/** Without a due time, a row that is tried again and again looks as late as one that is left. Following it tells them apart. */
function isLeftAlone({ state, settings, at }: Facts, group: WaitingGroup): boolean {
  const { overdueAfter } = settings.thresholds;
  const alike = state.due.filter(({ attempts }) =>
    attemptsOf(group) > 0 ? (attempts ?? 0) >= attemptsOf(group) : !attempts,
  );
  return (
    alike.length === 0 ||
    alike.some(
      ({ seenAt, dueAt }) =>
        at - dueAt >= overdueAfter && (seenAt === state.followedSince || at - seenAt >= overdueAfter),
    )
  );
}

function hasTrait(group: WaitingGroup, trait: RowTrait): boolean {
  switch (trait.by) {
    case 'status':
    case 'type':
      return trait.values.some((value) => value === group[trait.by]);
    case 'attempts':
      return attemptsOf(group) >= trait.least;
    case 'error':
      return group.hasError === true;
    case 'creation':
      return group.isLate;
  }
}

/** The number of attempts at which the most late rows rest, if no row is seen to get past it. */
function attemptLimit({ state }: Facts, all: WaitingGroup[], late: WaitingGroup[]): number | undefined {
  const rowsAt = (attempts: number): number => rowsIn(late.filter((group) => group.attempts === attempts));
  const [limit = 0] = late
    .map(attemptsOf)
    .filter((attempts) => attempts > 1)
    .sort((a, b) => rowsAt(b) - rowsAt(a) || a - b);
  const getsPast =
    (answered(state, 'taken')?.answer.mostAttempts ?? 0) > limit ||
    all.some((group) => !group.isLate && attemptsOf(group) > limit);
  // Late rows with fewer attempts would have been tried again, if it were the limit that kept these.
  const below = rowsIn(late.filter((group) => attemptsOf(group) > 0 && attemptsOf(group) < limit));
  return limit > 0 && !getsPast && below * 10 <= rowsAt(limit) ? limit : undefined;
}

/** A status that says the relay is done with a row, where `states.pending` takes in more than that one. */
function statusTrait({ state, settings, changes }: Facts, passed: WaitingGroup[]): RowTrait | undefined {
  const { status: column } = state.columns;
  const { pending } = settings.states;
  if (column === null || typeof pending !== 'string' || !/\b(in|or|any|not)\b|[<>]|!=/i.test(pending))
    return undefined;
  const isSuspect = (group: WaitingGroup): boolean => {
    const meaning = changes.meaningOf(group.status ?? '');
    return meaning ? meaning !== 'pending' : attemptsOf(group) > 0 || group.hasError === true;
  };
  const values = distinct(passed.map(({ status }) => status)).filter(
    (value) =>
      passed.every((group) => group.status !== value || isSuspect(group)) &&
      maskerFor(settings).column(column, value) === value,
  );
  return values.length > 0 ? { by: 'status', column, values } : undefined;
}

/** What every passed-over row has, beyond its status. */
function sharedTrait(facts: Facts, passed: WaitingGroup[]): RowTrait | undefined {
  const { state, settings } = facts;
  if (passed.every(({ hasError }) => hasError)) return { by: 'error' };
  const least = Math.min(...passed.map(attemptsOf));
  if (least > 0) return { by: 'attempts', least };
  const delivered = answered(state, 'taken')?.answer.types ?? [];
  const isLeft = ({ type }: WaitingGroup): boolean =>
    type !== null && !delivered.includes(type) && maskerFor(settings).field('type', type) === type;
  if (delivered.length === 0 || !passed.every(isLeft)) return undefined;
  return { by: 'type', values: distinct(passed.map(({ type }) => type)) };
}

/** The likeliest reason why late rows are left, if the readings suggest one. */
export function findLeftRows(facts: Facts): LeftRows | undefined {
  const { state, settings, headline } = facts;
  const reading = answered(state, 'waiting');
  if (!reading || (headline.dueAgeSeconds.value ?? 0) * second < settings.thresholds.overdueAfter)
    return undefined;
  const { groups: all, lateUntil } = reading.answer;
  const late = all.filter((group) => group.isLate && isLeftAlone(facts, group));
  const isPassed = (seconds: number | null): boolean =>
    hasGonePast(facts, reading.at - (seconds ?? 0) * second);
  // Rows that wait behind a failed row of their aggregate are passed over by design.
  const hasBlocked = (answered(state, 'aggregates')?.answer.count ?? 0) > 0;
  const passed = late.filter(
    (group) => isPassed(group.longestSeconds) && !(hasBlocked && !group.attempts && !group.hasError),
  );
  const withTrait = (trait: RowTrait): LeftRows => {
    const groups = late.filter((group) => hasTrait(group, trait));
    return { trait, groups, arePassedOver: groups.some((group) => passed.includes(group)) };
  };

  const byStatus = statusTrait(facts, passed);
  const limit = attemptLimit(facts, all, late);
  if (limit !== undefined) {
    const pile = withTrait({ by: 'attempts', least: limit });
    const seesRetries =
      (answered(state, 'taken')?.answer.mostAttempts ?? 0) > 1 ||
      all.some((group) => !group.isLate && attemptsOf(group) > 0 && attemptsOf(group) < limit);
    // With no sign of the relay, it takes several rows, and no other that is late.
    const standsOut = rowsIn(pile.groups) >= 3 && pile.groups.length === late.length;
    if (pile.arePassedOver ? !byStatus || seesRetries : standsOut && !byStatus) return pile;
  }
  if (passed.length === 0) return undefined;
  const trait = byStatus ?? sharedTrait(facts, passed);
  if (trait) return withTrait(trait);
  const allPassed = all.every(
    (group) => !group.isLate || (passed.includes(group) && isPassed(group.shortestSeconds)),
  );
  return allPassed && lateUntil !== null ? withTrait({ by: 'creation', until: lateUntil }) : undefined;
}

/** The longest wait among the rows that the relay is not seen to leave by choice. Infinity if that excuses none. */
export function takeableWaitMs(facts: Facts, at: number): number {
  const reading = wholeWaiting(facts);
  const left = findLeftRows(facts);
  if (!reading || !left?.arePassedOver || left.trait.by === 'creation') return Infinity;
  const { groups } = reading.answer;
  const others = groups.filter((group) => !hasTrait(group, left.trait));
  return Math.max(0, ...others.map(({ longestSeconds }) => longestSeconds ?? 0)) * second + at - reading.at;
}
