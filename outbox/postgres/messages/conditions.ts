import { type SQL, sql } from 'drizzle-orm';
import { plainColumnName } from '@/contract/config/mapped-fields';
import { isConsoleError } from '@/contract/errors';
import type { Comparison } from '@/contract/filter/filter';
import { type Column, findColumn, type Table } from '@/outbox/postgres/catalog';
import { keyOf, splitId } from '@/outbox/postgres/keys';
import { allOf, render } from '@/outbox/postgres/sql';
import type { TimeExpression } from '@/outbox/postgres/time';
import type { BlindSpots } from '@/outbox/row-query';
import { blindSpotPattern } from './blind-spots';

export const signs: Record<Comparison, SQL> = {
  '=': sql`=`,
  '>': sql`>`,
  '>=': sql`>=`,
  '<': sql`<`,
  '<=': sql`<=`,
};

/** The column that a mapped expression consists of, if it is nothing more. */
export function columnBehind(table: Table, expression: SQL): Column | undefined {
  const name = plainColumnName(render(expression).text.replace(/^\((.*)\)$/, '$1'));
  return name === undefined ? undefined : findColumn(table, name);
}

/** Compares in the column's own type where that keeps its index usable. A value of another type matches nothing. */
export function hasText(table: Table, expression: SQL, value: string): SQL {
  const type = columnBehind(table, expression)?.type;
  if (type === 'uuid') {
    const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);
    return isUuid ? sql`${expression} = ${value}::text::uuid` : sql`false`;
  }
  if (type === 'bigint' || type === 'integer' || type === 'smallint') {
    const fits = /^-?\d{1,19}$/.test(value) && BigInt.asIntN(64, BigInt(value)) === BigInt(value);
    return fits ? sql`${expression} = ${value}::text::bigint` : sql`false`;
  }
  return sql`${expression}::text = ${value}::text`;
}

/** Unlike `hasIdIn`, it takes any text: one that cannot be an id of this table matches nothing. */
export function hasId(table: Table, id: string): SQL {
  const key = keyOf(table);
  try {
    const parts = splitId(table, id);
    if (parts.some((part) => part.includes('\0'))) return sql`false`;
    return allOf(...key.map((column, index) => hasText(table, column.sql, parts[index] ?? '')));
  } catch (error) {
    if (isConsoleError(error)) return sql`false`;
    throw error;
  }
}

/** Ignores case. Each of its three tests costs ten times the one before, and runs only on rows that the one before could not decide. */
export function containsOutside(expression: SQL, value: string, blindSpots: BlindSpots | undefined): SQL {
  const holds = (text: SQL): SQL => sql`strpos(lower(${text}), lower(${value}::text)) > 0`;
  const text = sql`${expression}::text`;
  if (!blindSpots) return holds(text);
  // Matches can overlap, so taking them out one by one would leave parts of some. All between them goes too.
  const without = (pattern: string): SQL => sql`regexp_replace(${text}, ${pattern}::text, '', 'i')`;
  const hidden = blindSpotPattern(blindSpots);
  const [before, after] = [without(`(?:${hidden}).*`), without(`^.*(?:${hidden})`)];
  return sql`(case when (${holds(text)}) is not true then false
    when ${text} !~* ${blindSpots.suspectPattern}::text then true else ${holds(before)} or ${holds(after)} end)`;
}

export function comparesToNumber(expression: SQL, comparison: Comparison, value: string): SQL {
  return sql`${expression} ${signs[comparison]} ${value}::text::numeric`;
}

export function comparesToInstant(time: TimeExpression, comparison: Comparison, instant: SQL): SQL {
  return sql`${time.stored} ${signs[comparison]} ${time.fromInstant(instant)}`;
}
