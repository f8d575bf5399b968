import { type SQL, sql } from 'drizzle-orm';
import type { Scope } from '@/outbox/postgres/mapping';
import { allOf, anyOf, isNotTrue } from '@/outbox/postgres/sql';
import { instantOf } from '@/outbox/postgres/time';
import type { RowCondition, RowFilter } from '@/outbox/row-query';
import { maskedPairPattern } from './blind-spots';
import { comparesToInstant, comparesToNumber, containsOutside, hasId, hasText } from './conditions';
import { hasValueAt, isInvalidJson, matchesAt } from './json-paths';

/** An age above a duration is a time before its start. */
export const reversed = { '=': '=', '>': '<', '>=': '<=', '<': '>', '<=': '>=' } as const;

/** The one meaning of a filter, for lists, counts, exports and dry runs. Its values travel as parameters. */
export function filterPredicate({ table, columns }: Scope, filter: RowFilter): SQL {
  const { blindSpots } = filter;
  // A state in a table of its own may lack a column that the others have.
  const predicateOf = (condition: RowCondition): SQL => sql`(${ifMapped(condition) ?? sql`false`})`;

  function ifMapped(condition: RowCondition): SQL | undefined {
    const { createdAt } = columns;
    const column = 'field' in condition ? columns[condition.field] : undefined;
    switch (condition.kind) {
      case 'and':
        return allOf(...condition.conditions.map(predicateOf));
      case 'or':
        return anyOf(...condition.conditions.map(predicateOf));
      case 'not':
        return isNotTrue(predicateOf(condition.condition));
      case 'id':
        return hasId(table, condition.value);
      case 'equal':
        return column && hasText(table, column, condition.value);
      case 'contains':
        return column && containsOutside(column, condition.value, blindSpots);
      case 'number':
        return column && comparesToNumber(column, condition.comparison, condition.value);
      case 'created':
      case 'sent': {
        const time = condition.kind === 'sent' ? columns.finishedAt : createdAt;
        return time && comparesToInstant(time, condition.comparison, instantOf(condition.time));
      }
      case 'age': {
        const cutoff = sql`(now() - ${condition.ms}::float8 * interval '1 millisecond')`;
        return createdAt && comparesToInstant(createdAt, reversed[condition.comparison], cutoff);
      }
      case 'invalidJson':
        return column && isInvalidJson(table, column);
      case 'path': {
        if (!column) return undefined;
        const { path, comparison, value, pairPaths } = condition;
        const outsidePairs = pairPaths.map(
          (pair) => blindSpots && isNotTrue(matchesAt(table, column, pair, maskedPairPattern(blindSpots))),
        );
        return allOf(hasValueAt(table, column, path, comparison, value), ...outsidePairs);
      }
    }
  }
  return predicateOf(filter.condition);
}
