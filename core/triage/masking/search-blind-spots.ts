import type { KeyNames } from './key-names';
import type { Rules } from './text-secrets';

const { raw } = String;

/** Reads the same in JavaScript and in PostgreSQL. */
export function anyName({ names }: KeyNames): string {
  return `(?:${names.map((name) => [...name].join('[^a-z0-9]*')).join('|')})`;
}

/** Matches a { "key": ..., "value": ... } whose value is masked. */
export function maskedPairPattern(keys: KeyNames): string {
  return raw`"(?:key|name)\\*"\s*:\s*\\*"[^"]*${anyName(keys)}`;
}

/**
 * A search for part of a text could spell out a secret letter by letter, so the source searches a copy without these
 * stretches. They are coarser than the masking itself and must never be narrower; the filter's tests compare the two.
 * The syntax is PostgreSQL's, where the longest alternative wins and a dot matches a line break.
 */
export function searchBlindSpots({ keys, patterns }: Rules): string[] {
  const name = anyName(keys);
  const key = raw`${name}[^\s"'\\:=<>()]*`;
  const value = [
    raw`"(?:[^"\\]|\\.)*`,
    raw`'(?:[^'\\]|\\.)*`,
    raw`[{[(\\].*`,
    raw`(?:(?:bearer|basic|digest|token) )?\S+(?:[ -]\d+)*`,
  ].join('|');
  const byKey = [
    raw`${key}["')\]]?\s*(?:=>|[:=]|;s:\d+:)\s*(?:${value})`,
    raw`${name}[^"\n]*"\s*:\s*(?:${value})`,
    raw`${key}(?:>|\\+(?:["']|u00(?:2[27]|3[ade]))).*`,
    `${maskedPairPattern(keys)}.*`,
    raw`\\u00[4-7][\da-f].*`,
  ];
  const byShape = [
    raw`:(?:\\*/){2}[^\s:/@]*:(?:\S*@|(?!\d+\y)[^\s"]+(?:"|$))`,
    raw`[^\s/:"'<(=]+(?:@|\\u0040)`,
    raw`(?:bearer|basic) +\S+`,
    raw`eyJ\S+`,
    raw`PRIVATE KEY-----[^-]*`,
    raw`cookie:[^\n]*`,
  ];
  return [...(keys.names.length > 0 ? byKey : []), ...(patterns.length > 0 ? byShape : [])];
}
