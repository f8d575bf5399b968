import { endOfMatch } from '@/contract/json-tokens';
import { limits } from '@/contract/limits';
import { type Filter, FilterError } from './filter';
import { readTerm } from './read-term';

const spaces = /\s*/y;
const or = /OR(?![^\s(])/y;
const and = /AND(?![^\s(])/y;
const not = /NOT(?![^\s(])|-/y;

function joined(kind: 'and' | 'or', filters: Filter[]): Filter {
  const [only, ...more] = filters;
  return only && more.length === 0 ? only : { kind, filters };
}

function refuseUnreadable(text: string): void {
  if (text.length > limits.filterLength) {
    const place = { start: limits.filterLength, end: text.length };
    throw new FilterError(place, `A filter may be ${limits.filterLength} characters long at most.`);
  }
  const start = text.search(/[\0\p{Surrogate}]/u);
  if (start !== -1)
    throw new FilterError({ start, end: start + 1 }, 'No stored text can hold this character.');
}

/** Terms side by side must all hold; `OR` binds less tightly, and `-` negates. A blank filter matches every row. */
export function parseFilter(text: string): Filter {
  refuseUnreadable(text);
  let at = endOfMatch(spaces, text, 0);
  let terms = 0;

  function fail(problem: string, start = Math.min(at, text.length - 1)): never {
    throw new FilterError({ start, end: start + 1 }, problem);
  }
  function take(pattern: RegExp): boolean {
    const end = endOfMatch(pattern, text, at);
    if (end === at) return false;
    at = endOfMatch(spaces, text, end);
    return true;
  }
  const atEndOfGroup = (): boolean => at === text.length || text[at] === ')' || endOfMatch(or, text, at) > at;

  function readOne(depth: number): Filter {
    if (depth > limits.filterNesting) fail(`A filter may be nested ${limits.filterNesting} deep at most.`);
    if (atEndOfGroup()) fail('A condition is missing here.');
    const start = at;
    if (take(not)) return { kind: 'not', filter: readOne(depth + 1) };
    if (take(/\(/y)) {
      const group = readAlternatives(depth + 1);
      return take(/\)/y) ? group : fail('This parenthesis is never closed.', start);
    }
    if ((terms += 1) > limits.filterTerms)
      fail(`A filter may have ${limits.filterTerms} conditions at most.`);
    const term = readTerm(text, at);
    at = endOfMatch(spaces, text, term.end);
    return term;
  }
  function readAll(depth: number): Filter {
    const filters = [readOne(depth)];
    while (take(and) || !atEndOfGroup()) filters.push(readOne(depth));
    return joined('and', filters);
  }
  function readAlternatives(depth: number): Filter {
    const filters = [readAll(depth)];
    while (take(or)) filters.push(readAll(depth));
    return joined('or', filters);
  }

  if (at === text.length) return { kind: 'and', filters: [] };
  const filter = readAlternatives(0);
  return at === text.length ? filter : fail('This parenthesis closes nothing.');
}
