import { z } from 'zod';
import { parseDuration } from '@/contract/duration';
import { endOfMatch } from '@/contract/json-tokens';
import { limits } from '@/contract/limits';
import { filterFieldNames, filterFields } from './fields';
import { type Comparison, FilterError, type Place, type Term } from './filter';

const fieldPrefix = /([A-Za-z]\w*)((?:\.(?:"(?:[^"\\]|\\.)*"|[^\s.:"()[]*)|\[\d+\])*):/y;
const pathKey = /\.(?:"((?:[^"\\]|\\.)*)"|([^.[]*))|\[(\d+)\]/g;
const comparisonSign = /[<>]=?|=/y;
// Curly quotes are accepted too, because chat programs and word processors put them into a pasted filter.
const quotedValue = /"((?:[^"\\]|\\[^])*)"|'([^']*)'(?![^\s)])|[“„]([^“”]*)[“”]/y;
const compositeId = /\[\s*"(?:[^"\\]|\\.)*"(?:\s*,\s*"(?:[^"\\]|\\.)*")*\s*\]/y;
const bareValue = /[^\s()]+/y;

export const decimalNumber = /^-?\d{1,40}(\.\d{1,40})?$/;
const instant = z.union([
  z.iso.date(),
  z.iso.datetime({ offset: true, local: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
]);

const unescape = (text: string): string => text.replace(/\\(["\\])/g, '$1');

function matchAt(pattern: RegExp, text: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(text);
}

function readValue(text: string, start: number): { value: string; end: number } {
  const quoted = matchAt(quotedValue, text, start);
  if (quoted) {
    const [whole, double, single, curled = ''] = quoted;
    return { value: double === undefined ? (single ?? curled) : unescape(double), end: start + whole.length };
  }
  if (/["“]/.test(text.charAt(start)))
    throw new FilterError({ start, end: text.length }, 'This quote is never closed.');
  const end = Math.max(endOfMatch(compositeId, text, start), endOfMatch(bareValue, text, start));
  return { value: text.slice(start, end), end };
}

/** What is wrong with a term, if anything. */
function problemOf({ field, path, comparison, value }: Term): string | undefined {
  if (!field) return value === '' ? 'There is nothing between these quotes.' : undefined;
  const { kind, example } = filterFields[field];
  if ((kind === 'path') !== path.length > 0 || path.includes(''))
    return kind === 'path'
      ? `Name a key, as in ${example}.`
      : `${field} has no keys. Write it as in ${example}.`;
  if (path.length > limits.filterNesting) return `A path may have ${limits.filterNesting} keys at most.`;
  const compares = comparison !== '=';
  switch (kind) {
    case 'number':
      return decimalNumber.test(value) ? undefined : `Expected a number, as in ${example}.`;
    case 'age':
      return compares && parseDuration(value) !== undefined
        ? undefined
        : `Expected > or < and a duration with its unit, as in ${example}.`;
    case 'time':
      return compares && instant.safeParse(value).success && !value.startsWith('0000')
        ? undefined
        : `Expected > or < and a date or time, as in ${example}.`;
    case 'path':
      return compares && !decimalNumber.test(value) ? `Only a number can follow ${comparison}.` : undefined;
    case 'invalid':
      return !compares && /^(payload|headers)$/.test(value)
        ? undefined
        : 'Expected invalid:payload or invalid:headers.';
    default:
      return compares
        ? `${field} cannot be compared with ${comparison}. Put quotes around a value that starts with this sign.`
        : undefined;
  }
}

function readField(name: string, place: Place): Term['field'] {
  const field = filterFieldNames.find(
    (known) => known.toLowerCase() === name.toLowerCase().replaceAll('_', ''),
  );
  if (field) return field;
  throw new FilterError(
    place,
    `There is no field ${name}. Use one of ${filterFieldNames.join(', ')}, or put quotes around text with a colon.`,
  );
}

function readParts(text: string, start: number): Term {
  const prefix = matchAt(fieldPrefix, text, start);
  if (!prefix) return { kind: 'term', start, path: [], comparison: '=', ...readValue(text, start) };
  const [whole, name = '', keys = ''] = prefix;
  const field = readField(name, { start, end: start + name.length });
  const path = [...keys.matchAll(pathKey)].map(([, quoted, bare, index = '']) =>
    quoted === undefined ? (bare ?? index) : unescape(quoted),
  );
  const signEnd = endOfMatch(comparisonSign, text, start + whole.length);
  const comparison = (text.slice(start + whole.length, signEnd) || '=') as Comparison;
  const { value, end } = readValue(text, signEnd);
  if (end === signEnd) throw new FilterError({ start, end }, `A value must follow ${text.slice(start, end)}`);
  return { kind: 'term', start, end, field, path, comparison, value };
}

export function readTerm(text: string, start: number): Term {
  const term = readParts(text, start);
  const problem = problemOf(term);
  if (problem) throw new FilterError(term, problem);
  return term;
}
