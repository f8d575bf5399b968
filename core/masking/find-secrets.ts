import {
  contentOf,
  jsonEscape,
  type JsonToken,
  jsonTokens,
  looksLikeJson,
  unescapeJson,
} from '@/contract/json-tokens';
import { descend, isMaskedHere, type PathRest } from './paths';
import { mayHoldSecret, type Rules, type Secret, textSecrets } from './text-secrets';

/** How deep JSON may be nested inside JSON strings. Beyond this it is read as plain text. */
export const deepestEncoding = 4;

/** Maps offsets in a JSON string's unescaped content to offsets in its stored text. They must be asked for in ascending order. */
export function placesIn(content: string): (place: number) => number {
  const escapes = content.matchAll(jsonEscape);
  let next = escapes.next().value;
  let shift = 0;
  return (place) => {
    for (; next && next.index - shift < place; next = escapes.next().value) shift += next[0].length - 1;
    return place + shift;
  };
}

function* stringSecrets(
  text: string,
  token: JsonToken,
  rules: Rules,
  paths: PathRest[],
  depth: number,
): Generator<Secret> {
  const content = contentOf(text, token);
  if (paths.length === 0 && !mayHoldSecret(content, rules)) return;
  let place: ReturnType<typeof placesIn> | undefined;
  for (const { start, end } of findSecrets(unescapeJson(content), rules, paths, depth + 1)) {
    place ??= placesIn(content);
    yield { start: token.start + 1 + place(start), end: token.start + 1 + place(end) };
  }
}

/** Consumes the JSON value that starts at the token `first`, and returns the offset of its end. */
function skipValue(text: string, first: JsonToken, tokens: Iterator<JsonToken>): number {
  let { end } = first;
  for (let depth = first.kind === 'open' ? 1 : 0; depth > 0;) {
    const next = tokens.next();
    if (next.done) return text.length;
    depth += Number(next.value.kind === 'open') - Number(next.value.kind === 'close');
    end = next.value.end;
  }
  return end;
}

function* jsonSecrets(text: string, rules: Rules, root: PathRest[], depth: number): Generator<Secret> {
  const outer: [inside: PathRest[], namesSecret: boolean][] = [];
  let inside = root;
  let key: string | undefined;
  // Headers are often a list of { "key": "authorization", "value": ... }.
  let namesSecret = false;
  const tokens = jsonTokens(text);
  for (const token of tokens) {
    if (token.kind === 'key') {
      key = unescapeJson(contentOf(text, token));
      yield* stringSecrets(text, token, rules, [], depth);
      continue;
    }
    if (token.kind === 'close') {
      [inside, namesSecret] = outer.pop() ?? [root, false];
      continue;
    }
    const paths = outer.length === 0 ? root : descend(inside, key);
    const masked =
      isMaskedHere(paths) ||
      (key !== undefined && (rules.keys.kindOf(key) || (namesSecret && isPairValue(key))));
    if (masked && !text.startsWith('null', token.start)) {
      yield { start: token.start, end: skipValue(text, token, tokens), whole: true };
    } else if (token.kind === 'open') {
      outer.push([inside, namesSecret]);
      inside = paths;
    } else if (token.kind === 'string') {
      if (key !== undefined && isPairName(key))
        namesSecret = rules.keys.kindOf(contentOf(text, token)) !== undefined;
      yield* stringSecrets(text, token, rules, paths, depth);
    }
    if (token.kind === 'junk') yield* textSecrets(text, rules);
    key = undefined;
  }
}

export function isPairName(key: string): boolean {
  return /^(key|name)$/i.test(key);
}

export function isPairValue(key: string): boolean {
  return key.toLowerCase() === 'value';
}

/** A text that stops being JSON is searched again from its start, which finds earlier secrets a second time. */
function* inOrder(secrets: Iterable<Secret>): Generator<Secret> {
  let reached = 0;
  for (const secret of secrets) {
    if (secret.end <= reached) continue;
    yield { ...secret, start: Math.max(secret.start, reached) };
    reached = secret.end;
  }
}

/** The ranges to mask, in order. The text may or may not be JSON, and may be cut short. */
export function findSecrets(text: string, rules: Rules, paths: PathRest[], depth = 0): Iterable<Secret> {
  return depth < deepestEncoding && looksLikeJson(text) && (paths.length > 0 || mayHoldSecret(text, rules))
    ? inOrder(jsonSecrets(text, rules, paths, depth))
    : textSecrets(text, rules);
}
