import type { BlindSpots } from '@/outbox/row-query';

const { raw } = String;

/** Matches a { "key": ..., "value": ... } whose value is masked. */
export function maskedPairPattern({ keyPattern }: BlindSpots): string {
  return raw`"(?:key|name)\\*"\s*:\s*\\*"[^"]*${keyPattern}`;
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
 * Matches the stretches that a search must skip. They are coarser than the masking itself and must never be narrower;
 * the filter's tests compare the two. In PostgreSQL the longest alternative wins, and a dot matches a line break.
 */
export function blindSpotPattern(spots: BlindSpots): string {
  const byKey = [`${spots.keyPattern}(?:${afterName})`, `${maskedPairPattern(spots)}.*`, escapedLetter];
  return [...byKey, ...(spots.byShape ? byShape : [])].join('|');
}
