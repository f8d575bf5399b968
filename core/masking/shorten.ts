import { contentOf, type JsonToken, jsonTokens, looksLikeJson, unescapeJson } from '@/contract/json-tokens';
import { deepestEncoding, isPairName, placesIn } from './find-secrets';
import { overlap, type Rules, textSecrets } from './text-secrets';

/** From one place in a text to another. */
type Stretch = [start: number, end: number];

/** How much invalid JSON to keep, so that the shortened text is still invalid. */
const junkKept = 64;

/** A place between two letters or digits, where a cut can neither make nor break an escape or a closing tag. */
function quietPlace(text: string, from: number): number | undefined {
  const at = text.slice(from, from + overlap).search(/(?<=\w)\w/);
  return at === -1 ? undefined : from + at;
}

function keptOfPlain(text: string, rules: Rules, tail: number): Stretch[] {
  const from = text.length - tail;
  const secret = [...textSecrets(text, rules)].find(({ end }) => end > from);
  const start = Math.max(Math.min(from, (secret?.start ?? Infinity) - overlap), 0);
  // A secret in brackets is kept whole, since its inner brackets decide where it ends. Any other can lose its middle.
  if (secret && secret.start < from - 4 * overlap && !'{[('.includes(text.charAt(secret.start))) {
    const [headEnd, tailStart] = [quietPlace(text, secret.start + overlap), quietPlace(text, from - overlap)];
    if (headEnd && tailStart)
      return [
        [start, headEnd],
        [tailStart, text.length],
      ];
  }
  return [[start, text.length]];
}

function keptOfString(text: string, token: JsonToken, rules: Rules, tail: number, depth: number): Stretch[] {
  const content = contentOf(text, token);
  const place = placesIn(content);
  const inText = (at: number): number => token.start + 1 + place(at);
  const kept = keptOf(unescapeJson(content), rules, tail, depth + 1);
  return kept.map(([start, end], index) => [
    inText(start),
    index === kept.length - 1 ? text.length : inText(end),
  ]);
}

/** Shortens JSON to the brackets that are still open, with their keys and key/value names, followed by its last characters. */
function keptOfJson(text: string, rules: Rules, tail: number, depth: number): Stretch[] {
  const open: Stretch[][] = [[]];
  let key: JsonToken | undefined;
  for (const token of jsonTokens(text)) {
    const start = key?.start ?? token.start;
    if (token.end > text.length - tail) {
      const before = open.flat();
      if (token.kind === 'junk')
        return [...before, [start, token.start + junkKept], ...keptOfPlain(text, rules, tail)];
      if (token.kind === 'string' || token.kind === 'key')
        return [...before, [start, token.start + 1], ...keptOfString(text, token, rules, tail, depth)];
      return [...before, [Math.min(start, text.length - tail), text.length]];
    }
    if (token.kind === 'open') open.push([[start, token.end]]);
    else if (token.kind === 'close') open.splice(Math.max(open.length - 1, 1));
    else if (token.kind === 'string' && key && isPairName(unescapeJson(contentOf(text, key))))
      open.at(-1)?.push([start, token.end]);
    key = token.kind === 'key' ? token : undefined;
  }
  return [...open.flat(), [Math.min(key?.start ?? Infinity, text.length - tail), text.length]];
}

function keptOf(text: string, rules: Rules, tail: number, depth: number): Stretch[] {
  if (text.length <= tail) return [[0, text.length]];
  if (depth < deepestEncoding && looksLikeJson(text)) return keptOfJson(text, rules, tail, depth);
  // Its first character keeps it from looking like JSON.
  const first = Math.max(text.search(/\S/), 0);
  return [[first, first + 1], ...keptOfPlain(text, rules, tail)];
}

/**
 * Drops from the beginning of a long text what has no bearing on the secrets in its last `tail` characters, or in
 * anything that follows. The result ends as the text does.
 */
export function shorten(text: string, rules: Rules, tail: number): string {
  const stretches = [...keptOf(text, rules, tail, 0), [text.length - tail, text.length] as Stretch];
  let kept = '';
  let done = 0;
  for (const [start, end] of stretches) {
    kept += text.slice(Math.max(start, done), end);
    done = Math.max(done, end);
  }
  return kept;
}
