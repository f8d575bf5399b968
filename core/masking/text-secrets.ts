import { closingQuote, endOfMatch } from '@/contract/json-tokens';
import type { KeyNames } from './key-names';

/** A stretch of text to mask. `whole` marks a JSON value, whose replacement needs quotes. */
export interface Secret {
  start: number;
  end: number;
  whole?: boolean;
}

export interface Rules {
  keys: KeyNames;
  /** The first group of each is the secret. */
  patterns: RegExp[];
  /** True of any text that could hold a secret, so that the rest is passed over quickly. */
  isSuspect: (text: string) => boolean;
}

/** How much of a long text is searched at one go. */
const pieceLength = 256 * 1024;
/** More than any pattern needs to see on either side of a secret's start. */
export const overlap = 8 * 1024;

export function mayHoldSecret(text: string, { isSuspect }: Rules): boolean {
  return text.length > pieceLength || isSuspect(text);
}

// Every repetition is bounded or anchored, so that a megabyte of anything takes linear time.
export const credentialPatterns = [
  /:\/\/[^\s:/@]{0,200}:(?!\d+[/"',])([^\s"]{1,500})@/dg,
  // A URL that was cut short before its @.
  /:\/\/[^\s:/@[]{0,200}:(?!\d+\b)([^\s@"]{1,500})$/dg,
  /\b(?:bearer|basic) {1,5}((?=[\w.~+/-]{0,40}[\d=._-]\S|[\w.~+/-]{20})[\w.~+/=-]{6,})/dgi,
  /(?<![\w-])(eyJ[\w-]{8,}\.[\w.-]*)/dg,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([^-]+)/dg,
  /\bcookie: {0,5}([^\s="]{1,100}=[^\r\n]*)/dgi,
];

/** An address keeps its domain, which often explains the error. The pattern starts at the @, which is quick to find. */
export const emailPattern = /@(?<=([\p{L}\p{N}._%+-]{1,64})@)[\p{L}\p{N}-]{1,63}\.\p{L}/dgu;

/** `key=`, `"key": `, `\"key\":`, `(key)=`, `<key>`, and PHP's `"key";s:5:`. */
const assignment =
  /(?<![\p{L}\p{N}_.-])([\p{L}\p{N}_.-]{1,100})(\\{0,7}["')\]]?)(?:[ \t]{0,5}(=>|[:=])\s{0,5}|(>)|;s:\d{1,9}:)/gu;
const bareValue =
  /(?:(?:bearer|basic|digest|token) )?\S{1,4000}?(?=[,;&][\w.-]{1,50}[=:]|[,;)}\]"']{0,5}(?:\s|$))(?:[ -]\d{2,}\b)*|\S+/iy;
const prose = /^(?:\p{L}\p{Ll}*|\d{1,3})[.:]?$/u;
const escapedQuote = /\\+["']/y;

function endOfBrackets(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at += 1) {
    const character = text.charAt(at);
    if (character === '"') at = closingQuote(text, at);
    else if ('{[('.includes(character)) depth += 1;
    else if ('}])'.includes(character) && (depth -= 1) === 0) return at + 1;
  }
  return text.length;
}

function upTo(text: string, start: number, closer: string): Secret {
  const end = text.indexOf(closer, start);
  return { start, end: end === -1 ? text.length : end };
}

function valueAt(text: string, start: number): Secret {
  const first = text.charAt(start);
  if (first === '"' || first === "'") return { start: start + 1, end: closingQuote(text, start) };
  if (/[{[(]/.test(first)) return { start, end: endOfBrackets(text, start) };
  const afterQuote = endOfMatch(escapedQuote, text, start);
  if (afterQuote > start) return upTo(text, afterQuote, text.slice(start, afterQuote));
  return { start, end: endOfMatch(bareValue, text, start) };
}

/** The keys are looked for in `piece`, which begins at `offset`; their values may run on beyond it. */
function assignedSecrets(text: string, piece: string, offset: number, keys: KeyNames): Secret[] {
  const secrets: Secret[] = [];
  assignment.lastIndex = 0;
  for (let match = assignment.exec(piece); match; match = assignment.exec(piece)) {
    const [, key = '', quote, sign, tag] = match;
    const kind = keys.kindOf(key);
    const start = offset + assignment.lastIndex;
    if (!kind || (tag && !/[<:]/.test(piece.charAt(match.index - 1)))) continue;
    const value = tag ? upTo(text, start, '</') : valueAt(text, start);
    // "could not send email: connection refused" assigns nothing.
    const isSentence = kind === 'everyday' && sign === ':' && !quote && value.start === start;
    if (isSentence && prose.test(text.slice(start, value.end))) continue;
    secrets.push(value);
    assignment.lastIndex = value.end - offset;
  }
  return secrets;
}

function secretsNear(text: string, from: number, { keys, patterns, isSuspect }: Rules): Secret[] {
  const offset = Math.max(0, from - overlap);
  const piece = text.slice(offset, from + pieceLength + overlap);
  if (!isSuspect(piece)) return [];
  const matched = patterns.flatMap((pattern) =>
    [...piece.matchAll(pattern)].map(({ indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? [];
      return { start: offset + start, end: offset + end };
    }),
  );
  return [...matched, ...assignedSecrets(text, piece, offset, keys)]
    .filter(({ start, end }) => end > start && start >= from && start < from + pieceLength)
    .sort((a, b) => a.start - b.start || b.end - a.end);
}

/** The secrets in plain text, in order and not overlapping. */
export function* textSecrets(text: string, rules: Rules): Generator<Secret> {
  let done = 0;
  for (let from = 0; from < text.length; from += pieceLength) {
    for (const { start, end } of secretsNear(text, from, rules)) {
      if (end > done) yield { start: Math.max(start, done), end };
      done = Math.max(done, end);
    }
  }
}
