import { valueOf } from './conditions';
import { timeOf } from './infer-times';
import { assume, type Note } from './inference';
import type { Profile, ProfiledColumn } from './profile';
import { columnsFor, isTimestamp, type PartName } from './vocabulary';

/** A column that says one thing about a row, with the predicates for yes and for no. */
export interface Marker {
  column: ProfiledColumn;
  set: string;
  unset: string;
}

function booleanMarker(column: ProfiledColumn): Marker {
  const { quoted, notNull, hasDefault, sample } = column;
  // The plain form is the one that a relay's partial index has.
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

/** Go writes the year 1, or the epoch 0, for a time that is not set. */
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

/** Of several columns that say the same, the one that a partial index names is the one that the relay reads. */
export function markerFor(profile: Profile, flag: PartName | undefined, time: PartName): Marker | undefined {
  const markers = [
    ...(flag ? columnsFor(profile, flag).map(flagMarker) : []),
    ...columnsFor(profile, time).map((column) => timeMarker(column, profile)),
  ].filter((marker) => marker !== undefined);
  return markers.find(({ column }) => column.indexed.length > 0) ?? markers[0];
}

const inverted = ({ column, set, unset }: Marker): Marker => ({ column, set: unset, unset: set });

/** What tells a sent row from one that waits, by its name or, failing that, by a partial index or its type. */
export function sentMarkerOf(profile: Profile): { marker: Marker; note?: Note } | undefined {
  const named = markerFor(profile, 'sentFlag', 'sentAt');
  if (named) {
    const alike = columnsFor(profile, 'sentFlag', 'sentAt').filter(({ kind }) => kind === named.column.kind);
    const others = alike.filter((column) => column !== named.column).map(({ quoted }) => quoted);
    const text = `${named.column.quoted} is taken to mark a row as sent, rather than ${others.join(' or ')}.`;
    return { marker: named, note: others.length > 0 ? assume(text) : undefined };
  }
  const [waiting] = columnsFor(profile, 'pendingFlag').flatMap((column) => flagMarker(column) ?? []);
  if (waiting) return { marker: inverted(waiting) };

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
    return { marker: indexed, note: assume(text) };
  }
  const status = flags.find(({ name }) => /^(status|state)$/i.test(name));
  const marker =
    status && (status.default === 'true' ? inverted(booleanMarker(status)) : booleanMarker(status));
  return (
    marker && {
      marker,
      note: assume(`Rows where ${marker.unset} are taken to be pending and the others to be sent.`),
    }
  );
}

/** Where each row has its own limit of attempts. */
export function exhaustionOf(profile: Profile): (Omit<Marker, 'column'> & { note: Note }) | undefined {
  const [[attempts], [limit]] = [columnsFor(profile, 'attempts'), columnsFor(profile, 'maxAttempts')];
  if (!attempts || !limit) return undefined;
  const count = attempts.notNull || attempts.hasDefault ? attempts.quoted : `coalesce(${attempts.quoted}, 0)`;
  const below = `${count} < ${limit.quoted}`;
  return {
    set: `${count} >= ${limit.quoted}`,
    unset: limit.notNull || limit.hasDefault ? below : `(${below} OR ${limit.quoted} IS NULL)`,
    note: assume(`An unsent row is taken to be dead once ${attempts.quoted} has reached ${limit.quoted}.`),
  };
}
