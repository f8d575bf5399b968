import { type SQL, sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Cutoffs } from '@/outbox/changes';
import type { Transaction } from '@/outbox/postgres/connection';
import type { StateScope } from '@/outbox/postgres/mapping';
import { allOf, anyOf, isNotTrue } from '@/outbox/postgres/sql';
import { instantOf, isoText, type TimeExpression } from '@/outbox/postgres/time';

/** Rows that a selection asks for and must not have. */
export interface Exclusion {
  reason: string;
  condition: SQL;
}

export function noneOf(exclusions: Exclusion[]): SQL | undefined {
  return exclusions.length > 0
    ? allOf(...exclusions.map(({ condition }) => isNotTrue(condition)))
    : undefined;
}

/** The reason of the first exclusion that a row meets, or null. */
export function exclusionOf(exclusions: Exclusion[]): SQL {
  const cases = exclusions.map(({ condition, reason }) => sql`when ${condition} then ${reason}::text`);
  return cases.length === 0 ? sql`null::text` : sql`case ${sql.join(cases, sql` `)} end`;
}

/** A duration ago as an absolute time, by the clock that wrote the rows. */
export async function cutoffOf(transaction: Transaction, milliseconds: number): Promise<string> {
  const instant = sql`(now() - ${milliseconds}::float8 * interval '1 millisecond')`;
  const [row] = await transaction.rows<{ cutoff: string }>(sql`select ${isoText(instant)} as cutoff`);
  return row?.cutoff ?? '-infinity';
}

export function isBefore(time: TimeExpression, instant: string): SQL {
  return sql`${time.stored} < ${time.fromInstant(instantOf(instant))}`;
}

/** The time that `olderThan` goes by. */
export function ageTime({ columns }: StateScope): TimeExpression {
  const time = columns.finishedAt ?? columns.createdAt;
  if (!time)
    throw new ConsoleError(
      'not-supported',
      '`olderThan` needs `columns.finishedAt` or `columns.createdAt` in the mapping.',
    );
  return time;
}

/** Rows that never finished go by their creation. A sent row with no finish time might be new, so it is not older. */
function isOlderThan(scope: StateScope, cutoff: string): SQL {
  const { finishedAt, createdAt } = scope.columns;
  const older = isBefore(ageTime(scope), cutoff);
  if (scope.state === 'sent' || !finishedAt || !createdAt) return older;
  return anyOf(older, allOf(sql`${finishedAt.stored} is null`, isBefore(createdAt, cutoff)));
}

/** Ages in milliseconds, as absolute times. */
export async function readCutoffs(
  transaction: Transaction,
  age: number,
  agesByType: Record<string, number> = {},
): Promise<Cutoffs> {
  const own: [string, string][] = [];
  for (const [type, typeAge] of Object.entries(agesByType))
    own.push([type, await cutoffOf(transaction, typeAge)]);
  return { cutoff: await cutoffOf(transaction, age), typeCutoffs: Object.fromEntries(own) };
}

export function isPastCutoffs(scope: StateScope, { cutoff, typeCutoffs }: Cutoffs): SQL {
  const own = Object.entries(typeCutoffs);
  if (own.length === 0) return isOlderThan(scope, cutoff);
  const { type } = scope.columns;
  if (!type)
    throw new ConsoleError('not-supported', '`retention.byType` needs `columns.type` in the mapping.');
  const isType = (name: string): SQL => sql`${type}::text = ${name}::text`;
  return anyOf(
    allOf(isNotTrue(anyOf(...own.map(([name]) => isType(name)))), isOlderThan(scope, cutoff)),
    ...own.map(([name, instant]) => allOf(isType(name), isOlderThan(scope, instant))),
  );
}
