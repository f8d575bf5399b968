// Every text that comes here is masked already, so that a match can never confirm a guess at a masked value.
import { type Match, type MatchField, matchFields } from '@/contract/api/find';
import { spellPath } from '@/contract/filter/filter';
import { jsonErrorAt } from '@/contract/json-error';
import { contentOf, jsonTokens, looksLikeJson, unescapeJson } from '@/contract/json-tokens';
import { limits } from '@/contract/limits';
import type { WantedText } from './wanted-text';

export interface MaskedValue {
  field: MatchField;
  /** Of a column that is not mapped. */
  column?: string;
  /** Bytes come as `\x` and hex. */
  text: string | null;
}

const mostMatches = 3;
const context = 40;

export function decoded(text: string): string {
  return /^\\x[\da-f]*$/.test(text) ? Buffer.from(text.slice(2), 'hex').toString() : text;
}

/** Each scalar of a JSON text with its path. Any other text is one value with no path. */
function* scalarsIn(text: string): Generator<[path: () => string[], value: string]> {
  if (!looksLikeJson(text) || (jsonErrorAt(text) ?? text.length) < text.length) return yield [() => [], text];
  const keys: (string | number)[] = [];
  const path = (): string[] => keys.slice(0, limits.filterNesting).map((key) => String(key).slice(0, 100));
  for (const token of jsonTokens(text)) {
    const [last, depth] = [keys.at(-1), keys.length - 1];
    if (token.kind === 'close') keys.pop();
    else if (token.kind === 'key') keys[depth] = unescapeJson(contentOf(text, token));
    else {
      if (typeof last === 'number') keys[depth] = last + 1;
      if (token.kind === 'open') keys.push(text[token.start] === '[' ? -1 : '');
      else
        yield [
          path,
          token.kind === 'string' ? unescapeJson(contentOf(text, token)) : text.slice(token.start, token.end),
        ];
    }
  }
}

function excerpt(value: string, at: number, length: number): string {
  const [start, end] = [Math.max(at - context, 0), at + length + context];
  return `${start > 0 ? '…' : ''}${value.slice(start, end).toWellFormed()}${end < value.length ? '…' : ''}`;
}

function* matchesOf(wanted: WantedText, { field, column, text }: MaskedValue): Generator<Match> {
  if (text === null) return;
  const isWhole = (value: string): boolean =>
    wanted.variants.includes(value) || wanted.variants.includes(value.toLowerCase());
  if (isWhole(text)) return yield { field, place: column ?? field, value: text, whole: true };
  for (const [path, value] of scalarsIn(decoded(text))) {
    const at = wanted.indexIn(value);
    if (at === -1) continue;
    const place = spellPath(column ?? field, path());
    yield { field, place, value: excerpt(value, at, wanted.text.length), whole: isWhole(value) };
  }
}

/** Where a message has the text, the most telling place first. */
export function matchesIn(wanted: WantedText, values: MaskedValue[]): Match[] {
  const rank = ({ field }: Match): number => matchFields.indexOf(field);
  return values
    .flatMap((value) => [...matchesOf(wanted, value)])
    .sort((a, b) => rank(a) - rank(b) || Number(b.whole) - Number(a.whole))
    .slice(0, mostMatches);
}
