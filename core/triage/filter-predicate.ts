import { type SQL, sql } from 'drizzle-orm';
import type { SourceSettings } from '@/contract/config/source';
import { parseDuration } from '@/contract/duration';
import { filterFields } from '@/contract/filter/fields';
import { type Filter, FilterError, type Term } from '@/contract/filter/filter';
import { parseFilter } from '@/contract/filter/parse-filter';
import type { Table } from '@/outbox/postgres/catalog';
import type { Scope } from '@/outbox/postgres/mapping';
import {
  comparesToInstant,
  comparesToNumber,
  containsOutside,
  hasId,
  hasText,
  hasValueAt,
  matchesAt,
} from '@/outbox/postgres/messages/conditions';
import { allOf, anyOf, isNotTrue } from '@/outbox/postgres/sql';
import { isPairValue } from './masking/find-secrets';
import { type Field, type Masker, maskerFor } from './masking/masker';
import { mappedFields } from './masking/paths';

const reversed = { '=': '=', '>': '<', '>=': '<=', '<': '>', '<=': '>=' } as const;

function refuseGuess(term: Term, subject: string): never {
  throw new FilterError(term, `${subject} is masked, and a filter on it would give its value away.`);
}

/** A stored value that equals the term's would be masked just as the term's is. */
function guardValue(masker: Masker, term: Term, column?: Field): void {
  const { value, path } = term;
  const isMasked = (text: string): boolean => masker.text(text) !== text;
  const holdsMaskedPath = column && /^\s*[{["\\]/.test(value) && masker.hidesBelow(column, path);
  if (holdsMaskedPath || [value, ...path].some(isMasked)) refuseGuess(term, 'Text like this');
}

/** The `value` of a { "key": ..., "value": ... } is masked by its neighbour, which the path alone does not show. */
function pathPredicate(
  { maskedPair }: Masker,
  table: Table,
  expression: SQL,
  { path, comparison, value }: Term,
): SQL {
  const outsidePairs = path.map((key, depth) =>
    maskedPair && isPairValue(key)
      ? isNotTrue(matchesAt(table, expression, path.slice(0, depth), maskedPair))
      : undefined,
  );
  return allOf(hasValueAt(table, expression, path, comparison, value), ...outsidePairs);
}

function searchesText(masker: Masker, column: Field): boolean {
  return !masker.hides(column) && !masker.hidesBelow(column);
}

/** A word on its own is one of a message's ids, or part of its type or error. */
function wordPredicate(masker: Masker, { table, columns }: Scope, term: Term): SQL {
  guardValue(masker, term);
  const equal = (['messageId', 'correlationId', 'aggregate'] as const).map((column) => {
    const expression = columns[column];
    return expression && searchesText(masker, column) ? hasText(table, expression, term.value) : undefined;
  });
  const contained = (['type', 'error'] as const).map((column) => {
    const expression = columns[column];
    return expression && searchesText(masker, column)
      ? containsOutside(expression, term.value, masker.blindSpots)
      : undefined;
  });
  return anyOf(hasId(table, term.value), ...equal, ...contained);
}

function termPredicate(settings: SourceSettings, scope: Scope, term: Term): SQL {
  const masker = maskerFor(settings);
  const { table, columns } = scope;
  const { field, path, comparison, value } = term;
  if (!field) return wordPredicate(masker, scope, term);
  if (field === 'id') return hasId(table, value);

  const { column, kind } = filterFields[field];
  if (!mappedFields(settings).some(([mapped]) => mapped === column))
    throw new FilterError(
      term,
      `This source does not map \`columns.${column}\`, so it cannot filter by ${field}.`,
    );
  if (masker.hides(column, path)) refuseGuess(term, [field, ...path].join('.'));
  guardValue(masker, term, column);

  if (column === 'createdAt') {
    if (!columns.createdAt) return sql`false`;
    if (kind === 'time')
      return comparesToInstant(columns.createdAt, comparison, sql`${value}::text::timestamptz`);
    const cutoff = sql`(now() - ${parseDuration(value)}::float8 * interval '1 millisecond')`;
    return comparesToInstant(columns.createdAt, reversed[comparison], cutoff);
  }
  // A state in a table of its own may lack a column that the others have.
  const expression = columns[column];
  if (!expression) return sql`false`;
  if (kind === 'number') return comparesToNumber(expression, comparison, value);
  if (kind === 'path') return pathPredicate(masker, table, expression, term);
  if (kind === 'equal') return hasText(table, expression, value);
  if (!searchesText(masker, column)) refuseGuess(term, `Part of the ${field}`);
  return containsOutside(expression, value, masker.blindSpots);
}

/** The one meaning of a filter, for lists, counts, exports and dry runs. Its values travel as parameters. */
export function filterPredicate(settings: SourceSettings, scope: Scope, q: string): SQL {
  function predicateOf(filter: Filter): SQL {
    if (filter.kind === 'term') return sql`(${termPredicate(settings, scope, filter)})`;
    if (filter.kind === 'not') return isNotTrue(predicateOf(filter.filter));
    return (filter.kind === 'and' ? allOf : anyOf)(...filter.filters.map(predicateOf));
  }
  return predicateOf(parseFilter(q));
}
