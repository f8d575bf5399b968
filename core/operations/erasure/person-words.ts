// A reason or an error can name a person by other words than the filter has. An erasure learns those from the person's rows.
import type { Image } from '@/contract/change-summary';
import { mappedFields } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import type { Filter, Term } from '@/contract/filter/filter';
import { parseFilter } from '@/contract/filter/parse-filter';
import { limits } from '@/contract/limits';
import { erasedMark, maskMark } from '@/contract/masking';
import { namesIn } from '@/core/masking/paths';
import { mentionsOf, normalize, readable } from './mentions';

type Row = Image<string | null>;

const longestPhrase = 200;
const personalFields = ['payload', 'headers', 'aggregate', 'correlationId'];
const ownWords = [erasedMark, maskMark, 'true', 'false', 'null'].map(normalize);

/** A short number or a time would match counts and dates everywhere. */
function canName(text: string): boolean {
  const phrase = normalize(text);
  if (text.length > longestPhrase || /^\d{4}-\d\d-\d\d(?:$|[T ])/.test(text) || ownWords.includes(phrase))
    return false;
  return /\p{L}/u.test(phrase) ? phrase.length >= 3 : phrase.replaceAll(' ', '').length >= 6;
}

function termsOf(filter: Filter): Term[] {
  if (filter.kind === 'term') return [filter];
  return filter.kind === 'not' ? [] : filter.filters.flatMap(termsOf);
}

/** Where a filter has several terms, some may be about many people, as a tenant is. So those are only `likely`. */
export function wordsOfFilter(q: string): { certain: string[]; likely: string[] } {
  const terms = termsOf(parseFilter(q));
  const naming = terms.filter(
    ({ field, comparison }) =>
      comparison === '=' && (!field || [...personalFields, 'messageId', 'error'].includes(field)),
  );
  // A value that is too short to look for on its own is still found as a term of another filter.
  const words = naming
    .flatMap(({ value, start, end }) => [value, q.slice(start, end)].filter(canName).slice(0, 1))
    .map(normalize);
  return terms.length === 1 ? { certain: words, likely: [] } : { certain: [], likely: words };
}

/** A one-word value of such a key is a code, as `timeout` is. However rare it is, it must not be erased from every text. */
const codePattern =
  /"[\w-]*(?:status|state|type|kind|reason|code|currency|action|event|method|result|category|level|mode)"\s*:\s*"[a-z_.-]+"/gi;

/** The strings and numbers of JSON, even where it is cut short or inside a string; the texts of XML; or the text itself. */
function valuesIn(text: string): string[] {
  if (/^\s*</.test(text))
    return [...text.matchAll(/>([^<]+)|="([^"]+)"/g)].map(([, inner, attribute]) => inner ?? attribute ?? '');
  if (!/^\s*[[{"]/.test(text)) return [text];
  return [...text.replace(codePattern, '').matchAll(/"((?:[^"\\]|\\.)*)"(\s*:)?|\d+/gs)].flatMap(
    ([number, content, isKey]) => {
      if (content === undefined) return [number];
      return isKey ? [] : valuesIn(content.replace(/\\(["\\/])/g, '$1'));
    },
  );
}

/** The columns of the relay's bookkeeping, and of the type. They describe no person. */
function impersonalColumns(settings: SourceSettings): Set<string> {
  const namesOf = (isPersonal: boolean): string[] =>
    mappedFields(settings)
      .filter(([field]) => personalFields.includes(field) === isPersonal)
      .flatMap(([, expression]) => namesIn(expression));
  const predicates = Object.values(settings.states).map((rows) =>
    typeof rows === 'string' ? rows : (rows.where ?? ''),
  );
  const personal = namesOf(true);
  return new Set(
    [...namesOf(false), ...predicates.flatMap(namesIn)].filter((name) => !personal.includes(name)),
  );
}

function phrasesOf(row: Row, skipped: Set<string>): string[] {
  const values = Object.entries(row).flatMap(([name, text]) =>
    text === null || skipped.has(name) ? [] : valuesIn(text.startsWith('\\x') ? readable(text) : text),
  );
  // A note may use the surname alone.
  const partsOfNames = values
    .map(readable)
    .flatMap((value) => (/^(?:\p{Lu}\S*\s+)(?:\S+\s+){0,3}\p{Lu}\S*$/u.test(value) ? value.split(/\s+/) : []))
    .filter((part) => /^\p{Lu}/u.test(part));
  return [...values, ...partsOfNames].filter(canName).map(normalize);
}

/** The values of the person's rows that other rows seldom have, the most frequent first. A currency is not among them. */
export function learnWords(settings: SourceSettings, q: string, own: Row[], others: Row[]): string[] {
  const { certain, likely } = wordsOfFilter(q);
  const skipped = impersonalColumns(settings);
  const counts = new Map(likely.map((word) => [word, own.length + 1]));
  for (const row of own)
    for (const phrase of new Set(phrasesOf(row, skipped))) counts.set(phrase, (counts.get(phrase) ?? 0) + 1);
  const candidates = [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, limits.erasureWords)
    .map(([phrase]) => phrase);

  const mentions = mentionsOf(candidates);
  const shared = new Map<string, number>();
  for (const row of others) {
    const text = Object.values(row)
      .map((value) => readable(value ?? ''))
      .join('\n');
    for (const phrase of mentions.foundIn(text)) shared.set(phrase, (shared.get(phrase) ?? 0) + 1);
  }
  // One or two other rows may well be about the same person.
  const common = Math.max(3, others.length / 50);
  return [...new Set([...certain, ...candidates.filter((phrase) => (shared.get(phrase) ?? 0) < common)])];
}
