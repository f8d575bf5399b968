import { day, minute } from '@/contract/duration';
import type { Profile, ProfiledColumn } from './profile';
import type { Meaning } from './status-meaning';
import { columnsFor, type PurposeName } from './vocabulary';

// What the sampled rows show of a status value, whatever it is called.

/** The positions in the sample of the rows that have this value. */
export function rowsWith({ sample }: ProfiledColumn, value: string | null): number[] {
  return sample.flatMap((text, row) => (text === value ? [row] : []));
}

/** Whether a flag, a time or a text is set in a sampled row. */
export function isSetIn({ sample }: ProfiledColumn, row: number): boolean {
  return !/^(|false|0|n|f|0001-01-01.*)$/i.test(sample[row] ?? '');
}

/** Whether a time lies in the future in a sampled row. Only a time with a zone can show that. */
export function liesAheadIn({ kind, sample }: ProfiledColumn, row: number): boolean {
  return kind === 'time' && Date.parse(sample[row] ?? '') > Date.now() + minute;
}

/** Like the mapping, this takes a next try with no zone to be in UTC. */
export function isDueLaterIn({ kind, sample }: ProfiledColumn, row: number): boolean {
  const text = `${sample[row]}${kind === 'zonelessTime' ? 'Z' : ''}`;
  return kind !== 'integer' && Date.parse(text) > Date.now() + minute;
}

/** A column for one of these purposes that is set in every row with this status, though not in every row. */
export function columnSetFor(
  profile: Profile,
  status: ProfiledColumn,
  value: string,
  ...purposes: PurposeName[]
): ProfiledColumn | undefined {
  const rows = rowsWith(status, value);
  return columnsFor(profile, ...purposes).find(
    (column) =>
      rows.length > 0 &&
      rows.every((row) => isSetIn(column, row)) &&
      (!column.notNull || column.sample.some((_, row) => !isSetIn(column, row))),
  );
}

// The first that fits decides: a relay may stamp a row as processed although it failed.
const signs: [Meaning, PurposeName[]][] = [
  ['dead', ['deadAt']],
  ['discarded', ['discardedAt']],
  ['failed', ['error', 'failedAt']],
  ['sent', ['sentAt', 'sentFlag']],
  ['inFlight', ['claim', 'leaseUntil']],
];

function meaningFromSigns(
  profile: Profile,
  status: ProfiledColumn,
  value: string,
): { meaning: Meaning; because: string } | undefined {
  for (const [meaning, purposes] of signs) {
    const column = columnSetFor(profile, status, value, ...purposes);
    if (!column) continue;
    const because = `each of its rows has ${column.quoted} set`;
    const [due] = columnsFor(profile, 'dueAt');
    return meaning === 'failed' && due && rowsWith(status, value).some((row) => liesAheadIn(due, row))
      ? { meaning: 'retrying', because: `${because}, and some have ${due.quoted} in the future` }
      : { meaning, because };
  }
  return undefined;
}

/** Codes are usually numbered in the order in which a row passes through them. */
function liesBeforeSent(profile: Profile, status: ProfiledColumn, value: string): boolean {
  if (status.kind !== 'integer' || rowsWith(status, value).length === 0) return false;
  const others = [...new Set(status.sample)].flatMap((code) =>
    code === null ? [] : [{ code: Number(code), meaning: meaningFromSigns(profile, status, code)?.meaning }],
  );
  const first = Math.min(
    Number(status.defaultValue ?? Infinity),
    ...others.flatMap(({ code, meaning }) => (meaning ? [] : [code])),
  );
  return (
    first < Number(value) &&
    others.some(({ code, meaning }) => meaning === 'sent' && code > Number(value)) &&
    others.some(({ meaning }) => meaning === 'failed' || meaning === 'dead')
  );
}

/** What a status value means, going by the other columns of its rows. */
export function meaningFromRows(
  profile: Profile,
  status: ProfiledColumn,
  value: string,
): { meaning: Meaning; because: string } | undefined {
  const shown = meaningFromSigns(profile, status, value);
  if (shown || !liesBeforeSent(profile, status, value)) return shown;
  return {
    meaning: 'inFlight',
    because: 'it lies between the codes of new and of sent rows, and another marks failure',
  };
}

/** The column that shows rows of this status to have been passed to a queue, such as `enqueued_at`. New rows lack it. */
export function handOverColumnOf(
  profile: Profile,
  status: ProfiledColumn,
  value: string,
): ProfiledColumn | undefined {
  const column = columnSetFor(profile, status, value, 'handedOnAt');
  const isNew = value === status.defaultValue || /pending|new/i.test(value);
  return column && !isNew && !column.hasDefault ? column : undefined;
}

const numbersIn = ({ sample }: ProfiledColumn, rows: number[]): number[] =>
  rows.map((row) => Number(sample[row] ?? NaN));

/** Why rows of a status such as `failed` seem to be tried again, if they do. */
export function whyRetried(profile: Profile, failed: number[], pending: number[]): string | undefined {
  const [[attempts], [due]] = [columnsFor(profile, 'attempts'), columnsFor(profile, 'dueAt')];
  if (!attempts || !due || pending.some((row) => isSetIn(attempts, row) && isDueLaterIn(due, row)))
    return undefined;
  const most = Math.max(...attempts.sample.map(Number));
  // The last try may set the time of a next one that never comes.
  const waits = failed.some((row) => isDueLaterIn(due, row) && Number(attempts.sample[row]) < most);
  return waits ? `some have attempts left and ${due.quoted} in the future` : undefined;
}

/** Why rows of a status such as `failed` seem not to be tried again, if they do. */
export function whyNotRetried(
  profile: Profile,
  status: ProfiledColumn,
  value: string,
  others: { dead: string[]; sent: string[] },
): string | undefined {
  const rows = rowsWith(status, value);
  const rowsOf = (values: string[]): number[] => values.flatMap((one) => rowsWith(status, one));
  const [[attempts], [created], [due]] = [
    columnsFor(profile, 'attempts'),
    columnsFor(profile, 'createdAt'),
    columnsFor(profile, 'dueAt'),
  ];
  if (rows.length === 0) return undefined;
  const limit = attempts && Math.max(...numbersIn(attempts, rowsOf(others.dead)));
  if (attempts && limit && limit > 1 && numbersIn(attempts, rows).every((count) => count >= limit))
    return 'its rows have had as many attempts as the dead ones';
  if (!created || due) return undefined;
  const timesOf = (some: number[]): number[] =>
    some.map((row) => Date.parse(created.sample[row]?.slice(0, 10) ?? ''));
  const gapMs = Math.max(...timesOf(rowsOf(others.sent))) - Math.max(...timesOf(rows));
  return gapMs > 7 * day ? 'its newest row is over a week older than rows that were sent' : undefined;
}
