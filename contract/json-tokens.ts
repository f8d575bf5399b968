/** `junk` is whatever stops the text from being JSON, and runs to its end. */
export interface JsonToken {
  kind: 'open' | 'close' | 'key' | 'string' | 'literal' | 'junk';
  start: number;
  end: number;
}

const separators = /[\s,:]*/y;
const literal = /(?:-?\d[\d.eE+-]*|true|false|null)(?=[\s,\]}]|$)/y;
const colon = /\s*:/y;

/** Where a match of a sticky pattern at `start` ends, or `start` if there is none. */
export function endOfMatch(pattern: RegExp, text: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : start;
}

/** The place of the quote that closes the one at `start`, or the text's length. */
export function closingQuote(text: string, start: number): number {
  const quote = text.charAt(start);
  for (let at = text.indexOf(quote, start + 1); at !== -1; at = text.indexOf(quote, at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === '\\') backslashes += 1;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

/**
 * Reads JSON as offsets in its text. Unlike JSON.parse it rounds no number, drops no repeated key, needs no stack
 * for depth, and takes a text that is cut short.
 */
export function* jsonTokens(text: string): Generator<JsonToken> {
  for (let start = endOfMatch(separators, text, 0); start < text.length;) {
    const token = tokenAt(text, start);
    yield token;
    start = endOfMatch(separators, text, token.end);
  }
}

function tokenAt(text: string, start: number): JsonToken {
  const first = text[start];
  if (first === '{' || first === '[') return { kind: 'open', start, end: start + 1 };
  if (first === '}' || first === ']') return { kind: 'close', start, end: start + 1 };
  if (first === '"') {
    const end = Math.min(closingQuote(text, start) + 1, text.length);
    return { kind: endOfMatch(colon, text, end) > end ? 'key' : 'string', start, end };
  }
  const end = endOfMatch(literal, text, start);
  return end > start ? { kind: 'literal', start, end } : { kind: 'junk', start, end: text.length };
}

export const jsonEscape = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/g;

/** The content of a JSON string, between its quotes, with the escapes undone. */
export function unescapeJson(content: string): string {
  return content.replace(jsonEscape, (escape) => JSON.parse(`"${escape}"`) as string);
}

/** What stands between a key's or a string's quotes. */
export function contentOf(text: string, { start }: JsonToken): string {
  return text.slice(start + 1, closingQuote(text, start));
}

export function looksLikeJson(text: string): boolean {
  return /^\s*[{["]/.test(text);
}
