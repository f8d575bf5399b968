import { hour } from '@/contract/duration';
import { ask, assume } from './inference';
import type { DeadMarker } from './markers';
import type { Profile } from './profile';
import { isDueLaterIn } from './row-evidence';
import { columnsFor, isTimestamp } from './vocabulary';

const fewestRows = 3;

/**
 * A limit of attempts that the application keeps, if the waiting rows show one. Were they still tried, rows of
 * different ages would not all stand at the same count.
 */
export function evidentLimitMarker(profile: Profile, waiting: number[]): Required<DeadMarker> | undefined {
  const [[attempts], [due]] = [columnsFor(profile, 'attempts'), columnsFor(profile, 'dueAt')];
  const created = columnsFor(profile, 'createdAt').find(isTimestamp);
  if (!attempts || !created) return undefined;
  const limit = Math.max(...attempts.sample.map(Number));
  const stopped = waiting.filter((row) => Number(attempts.sample[row]) === limit);
  const times = stopped.map((row) => Date.parse(created.sample[row] ?? ''));
  const differInAge = Math.max(...times) - Math.min(...times) > hour;
  if (limit < 2 || stopped.length < fewestRows || !differInAge) return undefined;
  if (due && stopped.some((row) => isDueLaterIn(due, row))) return undefined;
  const count = attempts.sample.includes(null) ? `coalesce(${attempts.quoted}, 0)` : attempts.quoted;
  const note = assume(
    `An unsent row is taken to be dead once ${attempts.quoted} has reached ${limit}: rows of different ages have stopped there, and none has more.`,
  );
  return {
    set: `${count} >= ${limit}`,
    unset: `${count} < ${limit}`,
    note: ask(note, `Does the relay give up after ${limit} attempts?`, 'backlog', 'dead'),
  };
}

/** Some relays give a row up by clearing its next try. That shows where only `failed` rows lack one. */
export function noNextTryMarker(
  profile: Profile,
  failed: number[],
  pending: number[],
): Required<DeadMarker> | undefined {
  const [due] = columnsFor(profile, 'dueAt');
  const lackIt = (rows: number[]): boolean => rows.some((row) => due?.sample[row] === null);
  if (!due || pending.length === 0 || lackIt(pending) || !lackIt(failed)) return undefined;
  const note = assume(
    `A waiting row with no ${due.quoted} is taken to be dead, since only rows that failed lack it.`,
  );
  return {
    set: `${due.quoted} IS NULL`,
    unset: `${due.quoted} IS NOT NULL`,
    note: ask(note, `Does the relay give a row up by clearing ${due.quoted}?`, 'backlog', 'dead'),
  };
}
