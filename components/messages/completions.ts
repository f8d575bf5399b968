import type { Suggestions } from '@/contract/api/messages';
import { filterFieldNames, filterFields } from '@/contract/filter/fields';
import { quoteValue } from '@/contract/filter/filter';

export interface Completion {
  /** Takes the place of the word that is being typed. */
  text: string;
  hint?: string;
}

const mostShown = 10;
const usualValues = [
  'age:>15m',
  'age:>1h',
  'age:>1d',
  'age:<15m',
  'age:<1h',
  'attempts:>3',
  'attempts:0',
  'invalid:payload',
];

/** The word that ends at the caret, without a minus or a parenthesis before it. Undefined inside quotes. */
export function wordBefore(text: string, caret: number): string | undefined {
  const before = text.slice(0, caret);
  return before.split('"').length % 2 === 0 ? undefined : /[^\s(]*$/.exec(before)?.[0].replace(/^-/, '');
}

export function completionsOf(word: string, mapped: string[], seen: Suggestions | undefined): Completion[] {
  const typed = word.toLowerCase();
  const begins = ({ text }: Completion): boolean => text.toLowerCase().startsWith(typed);
  const fields = filterFieldNames
    .filter(
      (name) => name === 'id' || mapped.includes(name === 'invalid' ? 'payload' : filterFields[name].column),
    )
    .map((name) => ({
      text: name + (filterFields[name].kind === 'path' ? '.' : ':'),
      hint: filterFields[name].hint,
    }));
  const paths = (seen?.paths ?? []).map((path) => ({ text: `${path}:` }));
  const types = (seen?.types ?? []).map((type) => ({ text: `type:${quoteValue(type)}` }));
  const holds = (part: string) => (option: Completion) => option.text.toLowerCase().includes(part);

  const options = typed.startsWith('type:')
    ? types.filter(holds(typed.slice('type:'.length)))
    : typed.includes(':')
      ? usualValues.map((text) => ({ text })).filter(begins)
      : [...fields.filter(begins), ...(typed.length < 2 ? [] : [...types, ...paths].filter(holds(typed)))];
  return options.filter(({ text }) => text !== word).slice(0, mostShown);
}
