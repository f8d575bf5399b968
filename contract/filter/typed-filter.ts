import { distance } from 'fastest-levenshtein';
import { type FilterFieldName, filterFieldNames } from './fields';
import { type Filter, FilterError, type Term } from './filter';
import { parseFilter } from './parse-filter';

function parsed(text: string): Filter | FilterError {
  try {
    return parseFilter(text);
  } catch (error) {
    if (error instanceof FilterError) return error;
    throw error;
  }
}

export function problemIn(text: string): FilterError | null {
  const filter = parsed(text);
  return filter instanceof FilterError ? filter : null;
}

/** `atempts:3` is a mistake to point at, and `urn:order:3` is an id. */
function namesField(text: string): boolean {
  return [...text.matchAll(/(?<![^\s(-])([a-z]\w*)[^\s:]*:(.?)/gi)].some(
    ([, name = '', next = '']) =>
      /[<>]/.test(next) ||
      filterFieldNames.some(
        (field) => distance(field.toLowerCase(), name.toLowerCase()) <= Math.floor(field.length / 4),
      ),
  );
}

/** Puts quotes around a pasted id that a filter would refuse for its colons, or take for a negation. */
export function asFilter(text: string): string {
  const startsWithMinus = /^-(?=.*\d)[\w-]{15,}$/.test(text);
  const isRefused =
    text.includes(':') && problemIn(text)?.problem.startsWith('There is no field') && !namesField(text);
  return startsWithMinus || isRefused ? `"${text.replace(/["\\]/g, '\\$&')}"` : text;
}

const idFields: Term['field'][] = [undefined, 'id', 'messageId', 'correlationId', 'aggregate'];

/** The text that a filter asks for, if it is one id or nothing but words. */
export function pastedTextOf(q: string): string | undefined {
  const filter = parsed(q);
  if (filter instanceof FilterError) return undefined;
  if (filter.kind === 'term') return idFields.includes(filter.field) ? filter.value : undefined;
  if (filter.kind !== 'and') return undefined;
  const words = filter.filters.flatMap((one) => (one.kind === 'term' && !one.field ? one.value : []));
  return words.length > 0 && words.length === filter.filters.length ? words.join(' ') : undefined;
}

function termsOf(filter: Filter): Term[] {
  if (filter.kind === 'term') return [filter];
  return filter.kind === 'not' ? termsOf(filter.filter) : filter.filters.flatMap(termsOf);
}

/** The fields that a filter names. */
export function fieldsIn(q: string): FilterFieldName[] {
  const filter = parsed(q);
  return filter instanceof FilterError
    ? []
    : [...new Set(termsOf(filter).flatMap(({ field }) => field ?? []))];
}
