import type { TextRules } from './text-secrets';

const { raw } = String;

/**
 * A search for part of a text could spell out a secret letter by letter, so the source searches a copy without these
 * stretches. They are coarser than the masking itself and must never be narrower; the filter's tests compare the two.
 * The syntax is PostgreSQL's, where the longest alternative wins and a dot matches a line break.
 */
export function searchBlindSpots({ keys, patterns }: TextRules): string[] {
  const name = `(?:${keys.names.map((known) => [...known].join('[ _.-]?')).join('|')})`;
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
    raw`${key}(?:>|\\+(?:["']|u002[27])).*`,
    raw`"(?:key|name)"\s*:\s*"[^"]*${name}.*`,
    raw`\\u00[4-7][\da-f].*`,
  ];
  const byShape = [
    raw`:(?:\\*/){2}[^\s:/@]*:(?:\S*@|(?!\d+\y)[^\s"]+"?$)`,
    raw`[^\s/:"'<(=]+@`,
    raw`(?:bearer|basic) +\S+`,
    raw`eyJ\S+`,
    raw`PRIVATE KEY-----[^-]*`,
    raw`cookie:[^\n]*`,
  ];
  return [...(keys.names.length > 0 ? byKey : []), ...(patterns.length > 0 ? byShape : [])];
}
