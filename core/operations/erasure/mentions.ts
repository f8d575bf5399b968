import { erasedMark } from '@/contract/masking';

/** Finds whole words and phrases in a text, whatever their case, their punctuation and their escapes. */
export interface Mentions {
  /** The phrases that a text has, each as `normalize` gives it. */
  foundIn(text: string): Set<string>;
  areIn(value: unknown): boolean;
  /** The text, with a mark in the place of each. */
  erase(text: string): string;
}

interface Token {
  word: string;
  start: number;
  end: number;
}

// In scripts that put no space between words, each character counts as one.
const unspaced = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const tokenPattern = new RegExp(`${unspaced}|(?:(?!${unspaced})[\\p{L}\\p{M}\\p{N}])+`, 'gu');
const escapePattern = /\\+(?:u([\da-f]{4})|[nrt])|(?:%[\da-f]{2})+/gi;

function unescaped(escape: string, code?: string): string {
  if (code) return String.fromCharCode(parseInt(code, 16));
  return escape.startsWith('%') ? Buffer.from(escape.replaceAll('%', ''), 'hex').toString() : ' ';
}

/** The same text with its JSON and URL escapes undone. A sample shows a binary column in hex. */
export function readable(text: string): string {
  const decoded = text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex').toString() : text;
  return decoded.replace(escapePattern, unescaped).toWellFormed().replaceAll('\0', ' ');
}

function tokensOf(text: string): Token[] {
  return [...text.matchAll(tokenPattern)].map(({ 0: word, index }) => ({
    word: word.normalize().toLowerCase(),
    start: index,
    end: index + word.length,
  }));
}

export function normalize(phrase: string): string {
  return tokensOf(readable(phrase))
    .map(({ word }) => word)
    .join(' ');
}

/** `phrases` have been through `normalize`. */
export function mentionsOf(phrases: string[]): Mentions {
  const known = new Set(phrases);
  const beginnings = new Set(
    phrases.flatMap((phrase) =>
      phrase.split(' ').map((_, last, words) => words.slice(0, last + 1).join(' ')),
    ),
  );

  function* matches(text: string): Generator<Token> {
    const tokens = tokensOf(text);
    for (const [first, { start }] of tokens.entries()) {
      let phrase = '';
      for (let next = first, token; (token = tokens[next]); next += 1) {
        phrase = phrase ? `${phrase} ${token.word}` : token.word;
        if (!beginnings.has(phrase)) break;
        if (known.has(phrase)) yield { word: phrase, start, end: token.end };
      }
    }
  }

  function areIn(value: unknown): boolean {
    if (typeof value === 'string') return !matches(readable(value)).next().done;
    return typeof value === 'object' && Object.values(value ?? {}).some(areIn);
  }

  return {
    foundIn: (text) => new Set([...matches(readable(text))].map(({ word }) => word)),
    areIn,
    erase(stored) {
      if (!areIn(stored)) return stored;
      const text = readable(stored);
      let [kept, from] = ['', 0];
      for (const { start, end } of matches(text)) {
        if (start >= from) kept += text.slice(from, start) + erasedMark;
        from = Math.max(from, end);
      }
      return kept + text.slice(from);
    },
  };
}
