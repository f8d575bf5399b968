import { mappedFields } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import { parseDuration } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { filterFields } from '@/contract/filter/fields';
import { type Filter, FilterError, type Term } from '@/contract/filter/filter';
import { parseFilter } from '@/contract/filter/parse-filter';
import { erasedMark } from '@/contract/masking';
import { isPairValue } from '@/core/masking/find-secrets';
import { type Masker, maskerFor } from '@/core/masking/masker';
import type { Field, RowCondition, RowFilter, ValueField } from '@/outbox/row-query';
import { filterInMember } from '@/core/sources/member-filter';

class MaskedTerm extends FilterError {}

function refuseGuess(term: Term, subject: string): never {
  throw new MaskedTerm(term, `${subject} is masked, and a filter on it would give its value away.`);
}

/** Refuses a term whose own value would be masked, since a match would confirm a secret. */
function guardValue(masker: Masker, term: Term, column?: Field): void {
  const { value, path } = term;
  const isMasked = (text: string): boolean => masker.text(text) !== text;
  const holdsMaskedPath = column && /^\s*[{["\\]/.test(value) && masker.hidesBelow(column, path);
  if (holdsMaskedPath || [value, ...path].some(isMasked)) refuseGuess(term, 'Text like this');
}

function searchesText(masker: Masker, column: Field): boolean {
  return !masker.hides(column) && !masker.hidesBelow(column);
}

/** A word on its own is one of a message's ids, or part of its type or error. */
function wordCondition(masker: Masker, term: Term): RowCondition {
  guardValue(masker, term);
  const { value } = term;
  const search = (kind: 'equal' | 'contains', fields: ValueField[]): RowCondition[] =>
    fields.filter((field) => searchesText(masker, field)).map((field) => ({ kind, field, value }));
  return {
    kind: 'or',
    conditions: [
      { kind: 'id', value },
      ...search('equal', ['messageId', 'correlationId', 'aggregate']),
      ...search('contains', ['type', 'error']),
    ],
  };
}

function termCondition(settings: SourceSettings, term: Term): RowCondition {
  const masker = maskerFor(settings);
  const { field, path, comparison, value } = term;
  if (!field) return wordCondition(masker, term);
  if (field === 'id') return { kind: 'id', value };

  const { column, kind } =
    field === 'invalid'
      ? { ...filterFields[field], column: value as 'payload' | 'headers' }
      : filterFields[field];
  if (!mappedFields(settings).some(([mapped]) => mapped === column))
    throw new FilterError(
      term,
      `This source does not map \`columns.${column}\`, so it cannot filter by ${field}.`,
    );
  if (masker.hides(column, path)) refuseGuess(term, [field, ...path].join('.'));
  guardValue(masker, term, column);

  if (kind === 'invalid') return { kind: 'invalidJson', field: column };
  if (kind === 'time') return { kind: field === 'sent' ? field : 'created', comparison, time: value };
  if (kind === 'age') return { kind, comparison, ms: parseDuration(value) ?? 0 };
  if (kind === 'number') return { kind, field: column, comparison, value };
  if (kind === 'path') {
    // The `value` of a { "key": ..., "value": ... } is masked by its neighbour, which the path alone does not show.
    const pairPaths = path.flatMap((key, depth) => (isPairValue(key) ? [path.slice(0, depth)] : []));
    return { kind, field: column, path, comparison, value, pairPaths };
  }
  if (kind === 'contains' && !searchesText(masker, column)) refuseGuess(term, `Part of the ${field}`);
  return { kind, field: column, value };
}

/** Only a match of the whole value: any other would let it be spelled out piece by piece. */
function exactCondition({ field, path, comparison, value }: Term): RowCondition | undefined {
  if (!field) {
    const fields = ['messageId', 'correlationId', 'aggregate'] as const;
    const conditions = fields.map((field) => ({ kind: 'equal' as const, field, value }));
    return { kind: 'or', conditions: [{ kind: 'id', value }, ...conditions] };
  }
  const described = filterFields[field];
  if (comparison !== '=') return undefined;
  if (described.kind === 'equal') return { kind: 'equal', field: described.column, value };
  if (described.kind !== 'path') return undefined;
  return { kind: 'path', field: described.column, path, comparison, value, pairPaths: [] };
}

function conditionAllowingMasked(
  settings: SourceSettings,
  term: Term,
  onMasked: (term: Term) => void,
): RowCondition {
  const exact = exactCondition(term);
  try {
    const condition = termCondition(settings, term);
    if (!exact || condition.kind !== 'path' || condition.pairPaths.length === 0) return condition;
  } catch (error) {
    if (!exact || !(error instanceof MaskedTerm)) throw error;
  }
  onMasked(term);
  return exact;
}

/**
 * Parses a filter, and refuses one that names an unmapped field or would give a masked value away. With `onMasked`, a
 * term that is not negated may match a masked value exactly, and the caller must limit and audit that.
 */
export function checkFilter(settings: SourceSettings, q: string, onMasked?: (term: Term) => void): RowFilter {
  if (q === erasedMark)
    throw new ConsoleError('invalid-input', 'This filter has been erased. Write a new one.');
  function conditionOf(filter: Filter, isNegated = false): RowCondition {
    if (filter.kind === 'term')
      return onMasked && !isNegated
        ? conditionAllowingMasked(settings, filter, onMasked)
        : termCondition(settings, filter);
    if (filter.kind === 'not') return { kind: 'not', condition: conditionOf(filter.filter, true) };
    return { kind: filter.kind, conditions: filter.filters.map((part) => conditionOf(part, isNegated)) };
  }
  return filterInMember(settings, {
    condition: conditionOf(parseFilter(q)),
    blindSpots: maskerFor(settings).blindSpots,
  });
}
