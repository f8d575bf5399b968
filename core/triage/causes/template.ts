import { wildcard } from '@/contract/masking';
import { isCode, isQuotedCode } from './codes';

/** A quoted value, or a word with a digit in it. An apostrophe inside a word opens no quote. */
const variable =
  /"(?:[^"\\]|\\.)*"|(?<![\w\u00c0-\u024f])'[^']*'(?!\w)|`[^`]*`|[“„«「‘][^“”»」’]*[“”»」’]|(?<![\w-])[A-Za-z_-]*\d[\w-]*/g;

/** Puts a wildcard in place of numbers and quoted values. It runs for every row, and leaves few distinct texts for the slower rules. */
export function skeletonOf(headline: string): string {
  return headline.replace(variable, (match: string, start: number) => {
    if (/^[\w-]/.test(match)) return isCode(headline, start, match) ? match : wildcard;
    const isKey =
      headline[start + match.length] === ':' && /[{,] ?$/.test(headline.slice(Math.max(0, start - 2), start));
    return (isKey && !/\d/.test(match)) || isQuotedCode(headline, start, match.slice(1, -1))
      ? match
      : wildcard;
  });
}

const any = String.raw`<\*>`;
const ipv6 = String.raw`(?:(?:[a-f]{1,4}|${any})?:){2,8}(?:[a-f]{1,4}|${any}(?:\.${any})*)?`;
const days = 'Mon|Tue|Wed|Thu|Fri|Sat|Sun';
const months = 'Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec';
const hostEndings = 'com|net|org|io|dev|cloud|local|internal|svc|example|test|invalid|de|fr|uk|vn|jp|cn';

/** Parts of an error that vary from row to row, though they have no digit or quotes. */
const varying = [
  /\[masked\]/g,
  /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s)\]]*[^\s)\].,;:]/gi,
  /(?:<\*>|[\w.+-]){1,64}@(?:<\*>|[\w.-])*(?:<\*>|\w)/g,
  /(?<=\)=)\([^)]*\)/g,
  /(?<![^\s(=])(?:[A-Z]:\\|\/)[^\s/\\]+[/\\][^\s)]*[^\s).,;:]/g,
  new RegExp(String.raw`(?<![\w.-])(?:[a-z][a-z-]*\.|${any}\.)+(?:${hostEndings})(?![\w-]|\.\w)`, 'g'),
  new RegExp(String.raw`(?<![\w.-])[a-z][a-z.-]*(?=[:/]${any})`, 'g'),
  new RegExp(String.raw`\b(?:(?:${days})[a-z]{0,6},? )?(?:${any} )?(?:${months})[a-z]{0,6} +(?=${any})`, 'g'),
  new RegExp(String.raw`(?<=${any} )(?:[AP]M|UTC|GMT|[A-Z]{1,2}[SDE]T|ms|[KMG]i?B)\b`, 'g'),
  /(?<![\w-])(?:[a-z]+[_-])?(?:[a-f]{6,}|[A-F]{6,})(?![\w-])/g,
  new RegExp(String.raw`\[${ipv6}\]|(?<![\w>])${ipv6}(?<!\w:|>:)(?!\w)`, 'g'),
];

/** Random letters change case far more often than the words of a name do. */
function isRandom(word: string): boolean {
  const runs = word.replace(/^[a-z]+_/, '').match(/[a-z]+/g) ?? [];
  const capitals = word.replace(/[^A-Z]/g, '').length;
  return (
    capitals >= 3 &&
    runs.length >= 2 &&
    runs.join('').length / runs.length < 2.8 &&
    !/(Exception|Error)$/.test(word)
  );
}

const neighbours = new RegExp(String.raw`(?:[+-]|(?<= )/)?${any}(?:(?:[\s.,:;/+=µ-]{0,3})${any})*=*`, 'g');
const longestTemplate = 300;

export function templateOf(skeleton: string): string {
  return varying
    .reduce((text, pattern) => text.replace(pattern, wildcard), skeleton)
    .replace(/[A-Za-z_-]{8,}/g, (word) => (isRandom(word) ? wildcard : word))
    .replace(neighbours, wildcard)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, longestTemplate)
    .replace(/\p{Surrogate}/gu, '');
}
