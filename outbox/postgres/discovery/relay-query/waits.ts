import type { TimeColumn } from '@/contract/config/mapping';
import { timeOf } from '@/outbox/postgres/discovery/infer-times';
import type { Profile, ProfiledColumn } from '@/outbox/postgres/discovery/profile';
import { columnsFor, wordsOf } from '@/outbox/postgres/discovery/vocabulary';
import type { Node } from '@/outbox/postgres/parser';
import {
  columnNamesIn,
  isSuppliedTime,
  operandsOfArithmetic,
  parametersIn,
  readsClock,
  sidesOf,
} from './expressions';
import { operation, sqlOf } from './formulas';

/** A condition that comes true by itself as time passes, such as `locked_at < now() - interval '5 min'`. */
export interface Wait {
  column: ProfiledColumn;
  /** When it comes true. Undefined if that depends on a parameter with no value. */
  end?: Node;
  /** Whether the end is the column's own value, with nothing added. */
  endsAtColumn: boolean;
  /** The column holds an end, as `locked_until` does and `locked_at` usually does not. */
  holdsItsEnd: boolean;
  /** The application supplies the time that the column is compared with. */
  isSupplied: boolean;
}

/** A number is a time only if its name or its values say so. */
export function holdsTime(column: ProfiledColumn, profile: Profile): boolean {
  if (column.kind !== 'integer' && column.kind !== 'decimal') return !!timeOf(column, profile);
  const isNamed = columnsFor(profile, 'dueAt', 'leaseUntil', 'createdAt', 'updatedAt', 'triedAt').includes(
    column,
  );
  const endsLikeTime = /^(at|on|time|timestamp|ts|until|after|ms|epoch)$/.test(
    wordsOf(column.name).at(-1) ?? '',
  );
  return (
    isNamed || endsLikeTime || (column.sample.some((text) => Number(text) > 0) && !!timeOf(column, profile))
  );
}

export function timeColumnIn(expression: Node | undefined, profile: Profile): ProfiledColumn | undefined {
  const names = columnNamesIn(expression);
  return names
    .flatMap((name) => profile.columns.filter((column) => column.name === name))
    .find((column) => holdsTime(column, profile));
}

export function waitOf(atom: Node, profile: Profile): Wait | undefined {
  const sides = sidesOf(atom);
  if (!sides) return undefined;
  const [present, subtracted] = operandsOfArithmetic(sides.greater, '-') ?? [sides.greater];
  // `now() - locked_at > x` says the same as `locked_at < now() - x`.
  const isElapsed = !timeColumnIn(sides.lesser, profile);
  const [start, length] = isElapsed ? [subtracted, sides.lesser] : [sides.lesser, subtracted];
  const column = timeColumnIn(start, profile);
  const isSupplied = isSuppliedTime(present);
  if (!start || !column || readsClock(start) || !(isSupplied || readsClock(present))) return undefined;
  const end = length ? operation(start, '+', length) : start;
  return {
    column,
    end: parametersIn(end).length > 0 ? undefined : end,
    endsAtColumn: 'ColumnRef' in end,
    holdsItsEnd: /until|till|expir|deadline|timeout/i.test(column.name),
    isSupplied,
  };
}

/** The end of a wait as a mapped time, in the unit of its column. */
export function mappedEndOf({ column, end, endsAtColumn }: Wait, profile: Profile): TimeColumn | undefined {
  const mapped = timeOf(column, profile)?.mapped ?? { column: column.quoted, epoch: 's' };
  if (endsAtColumn) return mapped;
  if (!end || (typeof mapped === 'object' ? mapped.column : mapped) !== column.quoted) return undefined;
  return typeof mapped === 'object' ? { ...mapped, column: sqlOf(end) } : sqlOf(end);
}
