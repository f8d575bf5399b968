import type { TimeColumn } from '@/contract/config/mapping';
import type { Profile, ProfiledColumn } from './profile';
import { columnsFor, compact, isTimestamp, type PurposeName } from './vocabulary';

const unitsPerSecond = { s: 1, ms: 1e3, us: 1e6, ns: 1e9 };
type Unit = keyof typeof unitsPerSecond;
const units = Object.keys(unitsPerSecond) as Unit[];

export interface Time {
  column: ProfiledColumn;
  mapped: TimeColumn;
  /** Set for an epoch whose unit neither its values nor its definition show. */
  unitIsAssumed?: boolean;
  zoneless?: boolean;
}

/** The unit that puts the column's median between 1995 and 2100. At most one unit can. */
function unitOfValues({ sample }: ProfiledColumn): Unit | 'none' | undefined {
  const values = sample
    .map(Number)
    .filter((value) => value > 0)
    .sort((a, b) => a - b);
  const median = values[Math.floor(values.length / 2)];
  if (median === undefined) return undefined;
  return (
    units.find((unit) => median / unitsPerSecond[unit] > 8e8 && median / unitsPerSecond[unit] < 4.1e9) ??
    'none'
  );
}

function unitOfDefinition({ name, default: expression }: ProfiledColumn): Unit | undefined {
  if (expression && /epoch/i.test(expression))
    return units.find((unit) => new RegExp(`\\b${unitsPerSecond[unit]}\\b`).test(expression)) ?? 's';
  const suffixes: [Unit, RegExp][] = [
    ['ms', /(ms|millis?)$/],
    ['us', /(atus|micros?)$/],
    ['ns', /(atns|nanos?)$/],
    ['s', /(secs?|seconds)$/],
  ];
  return suffixes.find(([, suffix]) => suffix.test(compact(name)))?.[0];
}

function epochOf(column: ProfiledColumn, { columns, table }: Profile): Time | undefined {
  const own = unitOfValues(column) ?? unitOfDefinition(column);
  if (own === 'none') return undefined;
  const saysTime = /(at|on|time|stamp|ts|until|after|date|epoch|unix)(utc)?$/.test(compact(column.name));
  if (!own && !saysTime) return undefined;
  const siblings = columnsFor({ columns }, 'createdAt', 'updatedAt').filter(
    ({ kind }) => kind === column.kind,
  );
  const shown =
    own ??
    siblings
      .map((one) => unitOfValues(one) ?? unitOfDefinition(one))
      .find((unit) => unit !== undefined && unit !== 'none');
  const isBigint = table.columns.some(({ name, type }) => name === column.name && type === 'bigint');
  const unit = shown ?? (isBigint ? 'ms' : 's');
  const mapped: TimeColumn =
    unit === 'ns'
      ? { column: `${column.quoted} / 1000`, epoch: 'us' }
      : { column: column.quoted, epoch: unit };
  return { column, mapped, unitIsAssumed: !shown };
}

/** How a column holds a time, if it does: as a timestamp, as an epoch, or as ISO 8601 text. */
export function timeOf(column: ProfiledColumn, profile: Profile): Time | undefined {
  if (isTimestamp(column)) return { column, mapped: column.quoted, zoneless: column.kind === 'zonelessTime' };
  if (column.kind !== 'text') return epochOf(column, profile);
  const texts = column.sample.filter((text) => text !== null);
  if (texts.length === 0 || !texts.every((text) => /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)))
    return undefined;
  const zoneless = texts.some((text) => !/(Z|:\d\d(\.\d+)?[+-]\d\d(:?\d\d)?)$/.test(text));
  return { column, mapped: `${column.quoted}::timestamptz`, zoneless };
}

export function timesFor(profile: Profile, ...purposes: PurposeName[]): Time[] {
  return columnsFor(profile, ...purposes).flatMap((column) => timeOf(column, profile) ?? []);
}

/**
 * Guesses the creation time by type alone: a timestamp that is always filled, and whose name suggests no
 * other purpose.
 */
export function unnamedCreationTime(profile: Profile): Time | undefined {
  const explained = columnsFor(
    profile,
    'updatedAt',
    'dueAt',
    'leaseUntil',
    'sentAt',
    'deadAt',
    'failedAt',
    'claim',
  );
  const candidates = profile.columns.filter(
    (column) =>
      isTimestamp(column) &&
      (column.notNull || column.hasDefault) &&
      !explained.includes(column) &&
      !/expir|until|ttl/i.test(column.name),
  );
  const column =
    candidates.find((one) => /now\(\)|_timestamp|localtimestamp/i.test(one.default ?? '')) ?? candidates[0];
  return column && timeOf(column, profile);
}
