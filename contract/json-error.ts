import { closingQuote, endOfMatch } from './json-tokens';

const spaces = /[ \t\r\n]*/y;
const word = /[\w.+-]*/y;
const scalar = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)$/;
const escapeOrControl = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|(\\|[\0-\x1f])/g;

/** An object, or an array of more than words. `[INFO] started` is no JSON that went wrong. */
export const meantAsJson = String.raw`^\s*(\{|\[\s*[[{"\d])`;

type Expected = 'value' | 'key' | 'colon' | 'comma';

/** The offset at which a text stops being JSON: its length if it only ends too soon, and undefined if it is valid. */
export function jsonErrorAt(text: string): number | undefined {
  const closers: string[] = [];
  let expected: Expected = 'value';
  let isJustOpened = false;
  for (let at = endOfMatch(spaces, text, 0); at < text.length;) {
    const sign = text.charAt(at);
    let end = at + 1;
    if (sign === closers.at(-1) && (expected === 'comma' || isJustOpened)) {
      closers.pop();
      expected = 'comma';
    } else if (expected === 'comma') {
      if (sign !== ',' || closers.length === 0) return at;
      expected = closers.at(-1) === '}' ? 'key' : 'value';
    } else if (expected === 'colon') {
      if (sign !== ':') return at;
      expected = 'value';
    } else if (sign === '"') {
      end = closingQuote(text, at) + 1;
      if (end > text.length) return text.length;
      for (const found of text.slice(at, end).matchAll(escapeOrControl))
        if (found[1]) return at + found.index;
      expected = expected === 'key' ? 'colon' : 'comma';
    } else if (expected === 'key') return at;
    else if (sign === '{' || sign === '[') {
      closers.push(sign === '{' ? '}' : ']');
      expected = sign === '{' ? 'key' : 'value';
    } else {
      end = endOfMatch(word, text, at);
      if (!scalar.test(text.slice(at, end))) return end === text.length && closers.length > 0 ? end : at;
      expected = 'comma';
    }
    isJustOpened = sign === '{' || sign === '[';
    at = endOfMatch(spaces, text, end);
  }
  return expected === 'comma' && closers.length === 0 ? undefined : text.length;
}
