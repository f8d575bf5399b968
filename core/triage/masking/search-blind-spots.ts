import type { BlindSpots } from '@/outbox/postgres/messages/conditions';
import type { KeyNames } from './key-names';
import type { Rules } from './text-secrets';

const { raw } = String;

function anyName({ names }: KeyNames): string {
  // Under the C locale PostgreSQL knows the case of ASCII letters only.
  const eitherCase = (letter: string): string =>
    letter < '\x80' ? letter : `(?:${letter}|${letter.toUpperCase()})`;
  return `(?:${names.map((name) => [...name].map(eitherCase).join('[^a-z0-9]*')).join('|')})`;
}

/** Matches every text that holds a secret, and few others. Reads the same in JavaScript and in PostgreSQL. */
export function suspectPattern(keys: KeyNames): string {
  return raw`@|\\u|:\\*/\\*/[^\s/]*:\d*[^\d\s/]|bearer|basic|eyJ|${anyName(keys)}`;
}

/** Matches a { "key": ..., "value": ... } whose value is masked. */
export function maskedPairPattern(keys: KeyNames): string {
  return raw`"(?:key|name)\\*"\s*:\s*\\*"[^"]*${anyName(keys)}`;
}

const value = [
  raw`"(?:[^"\\]|\\.)*`,
  raw`'(?:[^'\\]|\\.)*`,
  raw`[{[(\\].*`,
  raw`(?:(?:bearer|basic|digest|token) )?\S+(?:[ -]\d+)*`,
].join('|');

const restOfKey = raw`[^\s"'\\:=<>()]*`;
const afterName = [
  raw`(?:${restOfKey}["')\]]?\s*(?:=>|[:=]|;s:\d+:)|[^"\n]*"\s*:)\s*(?:${value})`,
  // JSON that breaks off under a masked key is masked to its end.
  raw`[^"\n]*"\s*:(?!\s*(?:"|(?:-?\d[\d.e+-]*|true|false|null)[\s,\]}])).*`,
  // A tag, or a quote or a sign that is itself escaped.
  raw`${restOfKey}(?:>|\\+(?:["']|u00(?:2[27]|3[ade]))).*`,
].join('|');
const escapedLetter = raw`\\u00[4-7][\da-f].*`;

const byShape = [
  raw`:(?:\\*/){2}[^\s:/@]*:(?:\S*@|(?!\d+\y)[^\s"]+(?:"|$))`,
  raw`[^\s/:"'<(=]+(?:@|\\u0040)`,
  raw`(?:bearer|basic) +\S+`,
  raw`eyJ\S+`,
  raw`PRIVATE KEY-----[^-]*`,
  raw`cookie:[^\n]*`,
];

/**
 * A search for part of a text could spell out a secret letter by letter, so the source searches a copy without these
 * stretches. They are coarser than the masking itself and must never be narrower; the filter's tests compare the two.
 * The syntax is PostgreSQL's, where the longest alternative wins and a dot matches a line break.
 */
export function searchBlindSpots({ keys, patterns, suspect }: Rules): BlindSpots | undefined {
  if (keys.names.length === 0) return undefined;
  const byKey = [`${anyName(keys)}(?:${afterName})`, `${maskedPairPattern(keys)}.*`, escapedLetter];
  return { suspect: suspect.source, pattern: [...byKey, ...(patterns.length > 0 ? byShape : [])].join('|') };
}
