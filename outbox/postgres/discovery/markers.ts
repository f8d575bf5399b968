import { valueOf } from './conditions';
import { timeOf } from './infer-times';
import { ask, assume, type Note } from './inference';
import type { Profile, ProfiledColumn } from './profile';
import { isSetIn, rowsWith } from './row-evidence';
import { columnsFor, isTimestamp, type PurposeName } from './vocabulary';

/** A column that says one thing about a row, with the predicates for yes and for no. */
export interface Marker {
  column: ProfiledColumn;
  set: string;
  unset: string;
  /** Its column is set for no, as `pending` is in a row that was not sent. */
  isInverted?: boolean;
}

/** The predicates for a row that was given up, and for one that was not. */
export type DeadMarker = Pick<Marker, 'set' | 'unset'> & { note?: Note };

export function booleanMarker(column: ProfiledColumn): Marker {
  const { quoted, notNull, hasDefault, sample } = column;
  // `NOT column` is preferred where there are no nulls, because a relay's partial index is usually written so.
  const holdsNulls = !notNull && (!hasDefault || sample.includes(null));
  return { column, set: quoted, unset: holdsNulls ? `${quoted} IS NOT TRUE` : `NOT ${quoted}` };
}

const flagSpellings = [
  ['0', '1'],
  ['N', 'Y'],
  ['n', 'y'],
  ['F', 'T'],
  ['f', 't'],
  ['false', 'true'],
];

function flagMarker(column: ProfiledColumn): Marker | undefined {
  if (column.kind === 'boolean') return booleanMarker(column);
  const values = [
    column.defaultValue,
    ...column.allowed,
    ...column.indexed.map(valueOf),
    ...column.sample,
  ].filter((value) => typeof value === 'string' && value !== 'NULL');
  const spelling = flagSpellings.find((pair) => values.every((value) => pair.includes(value ?? '')));
  if (!spelling || (values.length === 0 && column.kind === 'text')) return undefined;
  const [no, yes] = spelling.map((value) => (column.kind === 'text' ? `'${value}'` : value));
  const { quoted, sample } = column;
  const unset = sample.includes(null) ? `(${quoted} = ${no} OR ${quoted} IS NULL)` : `${quoted} = ${no}`;
  return { column, set: `${quoted} = ${yes}`, unset };
}

/** Besides NULL, the year 1 or the epoch 0 can mean "not set": Go programs write those. */
function timeMarker(column: ProfiledColumn, profile: Profile): Marker | undefined {
  const { quoted, notNull, sample } = column;
  if (!timeOf(column, profile)) return undefined;
  const zero = isTimestamp(column)
    ? sample.some((text) => text?.startsWith('0001-01-01')) && "'0001-01-01 00:00:00'"
    : (sample.includes('0') || column.default === '0') && '0';
  if (!zero)
    return notNull ? undefined : { column, set: `${quoted} IS NOT NULL`, unset: `${quoted} IS NULL` };
  const unset = sample.includes(null) ? `(${quoted} = ${zero} OR ${quoted} IS NULL)` : `${quoted} = ${zero}`;
  return { column, set: `${quoted} > ${zero}`, unset };
}

/** The flag or time column for one purpose. Of several, one in a partial index wins, as the relay probably reads it. */
export function markerFor(
  profile: Profile,
  flag: PurposeName | undefined,
  time: PurposeName,
): Marker | undefined {
  const markers = [
    ...(flag ? columnsFor(profile, flag).map(flagMarker) : []),
    ...columnsFor(profile, time).map((column) => timeMarker(column, profile)),
  ].filter((marker) => marker !== undefined);
  return markers.find(({ column }) => column.indexed.length > 0) ?? markers[0];
}

/** A flag that is null until the one try, and then says how that went. */
export function outcomeMarker(column: ProfiledColumn): Marker {
  return { column, set: `${column.quoted} IS NOT NULL`, unset: `${column.quoted} IS NULL` };
}

function isOutcome(column: ProfiledColumn, profile: Profile): boolean {
  const [error] = columnsFor(profile, 'error');
  const unsuccessful = rowsWith(column, 'false');
  const haveErrors = unsuccessful.length > 0 && unsuccessful.every((row) => error && isSetIn(error, row));
  return (
    column.kind === 'boolean' &&
    !column.notNull &&
    !column.hasDefault &&
    /succe/i.test(column.name) &&
    haveErrors
  );
}

const inverted = ({ column, set, unset }: Marker): Marker => ({
  column,
  set: unset,
  unset: set,
  isInverted: true,
});

function guessOf({ unset }: Marker, text: string): Note {
  return ask(assume(text), `Does the relay take the rows where ${unset}?`, 'backlog');
}

/** The column that marks a row as sent, found by its name or else by a partial index or its type. */
export function sentMarkerOf(
  profile: Profile,
  { namedOnly = false } = {},
): { marker: Marker; note?: Note } | undefined {
  const named = markerFor(profile, 'sentFlag', 'sentAt');
  if (named && isOutcome(named.column, profile)) return { marker: outcomeMarker(named.column) };
  if (named) {
    const alike = columnsFor(profile, 'sentFlag', 'sentAt').filter(({ kind }) => kind === named.column.kind);
    const others = alike.filter((column) => column !== named.column).map(({ quoted }) => quoted);
    const text = `${named.column.quoted} is taken to mark a row as sent, rather than ${others.join(' or ')}.`;
    return { marker: named, note: others.length > 0 ? guessOf(named, text) : undefined };
  }
  const [waiting] = columnsFor(profile, 'pendingFlag').flatMap((column) => flagMarker(column) ?? []);
  if (waiting) return { marker: inverted(waiting) };
  if (namedOnly) return undefined;

  const explained = columnsFor(
    profile,
    'deadFlag',
    'failedFlag',
    'discardedFlag',
    'deadAt',
    'failedAt',
    'discardedAt',
    'deletedAt',
    'claim',
    'claimFlag',
    'deletedFlag',
    'leaseUntil',
    'dueAt',
  );
  const rest = profile.columns.filter((column) => !explained.includes(column));
  const flags = rest.filter(({ kind }) => kind === 'boolean');
  const indexedFlag = flags.find(({ indexed }) => new Set(indexed).size === 1);
  const indexedTime = rest.find((column) => isTimestamp(column) && column.indexed.includes('NULL'));
  const indexed = indexedFlag
    ? (indexedFlag.indexed.includes('true') ? inverted : (marker: Marker) => marker)(
        booleanMarker(indexedFlag),
      )
    : indexedTime && timeMarker(indexedTime, profile);
  if (indexed) {
    const text = `Rows where ${indexed.unset} are taken to be pending and the others to be sent, because a partial index singles them out.`;
    return { marker: indexed, note: guessOf(indexed, text) };
  }
  const status = flags.find(({ name }) => /^(status|state|(is_?)?active)$/i.test(name));
  const waitsWhileSet = status && (status.default === 'true' || /active/i.test(status.name));
  const marker = status && (waitsWhileSet ? inverted(booleanMarker(status)) : booleanMarker(status));
  return (
    marker && {
      marker,
      note: guessOf(marker, `Rows where ${marker.unset} are taken to be pending and the others to be sent.`),
    }
  );
}

/** Some relays give a row up by writing a time that never comes, such as the year 9999. */
export function farFutureOf(column: ProfiledColumn): Omit<Marker, 'column'> | undefined {
  const { quoted, notNull, sample } = column;
  if (!isTimestamp(column) || !sample.some((text) => /^(infinity|[3-9]\d{3}-|\d{5,}-)/.test(text ?? '')))
    return undefined;
  const before = `${quoted} < '3000-01-01'`;
  return { set: `${quoted} >= '3000-01-01'`, unset: notNull ? before : `(${quoted} IS NULL OR ${before})` };
}

export function neverDueMarker(due: ProfiledColumn | undefined): Required<DeadMarker> | undefined {
  const marker = due && farFutureOf(due);
  if (!marker) return undefined;
  const note = assume(
    `An unsent row where ${marker.set} is taken to be dead, since its next try never comes.`,
  );
  return {
    ...marker,
    note: ask(note, `Has the relay given up on rows where ${marker.set}?`, 'backlog', 'dead'),
  };
}

/** The predicates for "out of attempts", if the table has a column with each row's limit. */
export function outOfAttemptsMarker(profile: Profile): DeadMarker | undefined {
  const [[attempts], [limit]] = [columnsFor(profile, 'attempts'), columnsFor(profile, 'maxAttempts')];
  if (!attempts || !limit) return undefined;
  const count = attempts.notNull || attempts.hasDefault ? attempts.quoted : `coalesce(${attempts.quoted}, 0)`;
  const below = `${count} < ${limit.quoted}`;
  return {
    set: `${count} >= ${limit.quoted}`,
    unset: limit.notNull || limit.hasDefault ? below : `(${below} OR ${limit.quoted} IS NULL)`,
    note: ask(
      assume(`An unsent row is taken to be dead once ${attempts.quoted} has reached ${limit.quoted}.`),
      `Does the relay give up when ${attempts.quoted} reaches ${limit.quoted}?`,
      'backlog',
      'dead',
    ),
  };
}
