import { StringDecoder } from 'node:string_decoder';
import { setImmediate } from 'node:timers/promises';
import { type LongText, startOf } from '@/contract/long-text';
import { findSecrets } from './find-secrets';
import { maskStretch } from './mask-stretch';
import type { PathRest } from './paths';
import { shorten } from './shorten';
import { overlap, type Rules } from './text-secrets';

const windowLength = 192 * 1024;
/** How far to read ahead, since later text can turn earlier text into a secret. Escapes make that distance several times longer. */
const lookahead = 4 * overlap;
const lookbehind = 2 * overlap;

/** A window must not end inside `true` or an escape, which would look like invalid JSON. */
function wholeTokensOf(text: string): string {
  const end = text.slice(-1000);
  return text.slice(0, text.length - end.length + end.search(/[\\\w-]*$/));
}

/** Masks a window at a time. Each begins with as much of the text before it as its secrets depend on. */
async function* maskWindows(
  pieces: AsyncIterable<string>,
  rules: Rules,
  paths: PathRest[],
): AsyncGenerator<string> {
  let text = '';
  let from = 0;
  let beginsMarked = false;
  for await (const piece of pieces) {
    text += piece;
    // If little of the earlier text could be dropped, the window grows. Otherwise the work would be quadratic.
    if (text.length - from < Math.max(windowLength, from)) continue;
    const window = wholeTokensOf(text);
    const end = window.length - lookahead;
    const to = (window.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end;
    const { masked, endsMarked } = maskStretch(window, findSecrets(window, rules, paths), {
      from,
      to,
      beginsMarked,
    });
    const unsent = text.length - to;
    text = shorten(window, rules, lookahead + lookbehind) + text.slice(window.length);
    from = text.length - unsent;
    beginsMarked = endsMarked;
    yield masked;
    await setImmediate();
  }
  yield maskStretch(text, findSecrets(text, rules, paths), { from, beginsMarked }).masked;
}

/** The bytes of `\x` and hex. Undefined stands for a piece that is anything else. */
async function* bytesIn(text: LongText): AsyncGenerator<Buffer | undefined> {
  let prefix = '\\x'.length;
  let hex = '';
  for await (const piece of text.pieces()) {
    hex += piece.slice(prefix);
    prefix = Math.max(prefix - piece.length, 0);
    const bytes = Buffer.from(hex, 'hex');
    hex = hex.slice(2 * bytes.length);
    yield hex.length < 2 ? bytes : undefined;
  }
  if (hex) yield undefined;
}

/** How to read a binary value's bytes as text. Undefined for a value that is not binary. */
async function encodingOf(text: LongText): Promise<'utf8' | 'latin1' | undefined> {
  if ((await startOf(text, 2)) !== '\\x') return undefined;
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let encoding: 'utf8' | 'latin1' = 'utf8';
  function check(bytes?: Buffer): void {
    try {
      if (encoding === 'utf8') decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      encoding = 'latin1';
    }
  }
  for await (const bytes of bytesIn(text)) {
    if (!bytes) return undefined;
    check(bytes);
  }
  check();
  return encoding;
}

/** Gives what masking the whole text at once would. A binary value comes in pieces of whole bytes. */
export async function* maskLongText(text: LongText, rules: Rules, paths: PathRest[]): AsyncGenerator<string> {
  const encoding = await encodingOf(text);
  if (!encoding) return yield* maskWindows(text.pieces(), rules, paths);
  async function* content(): AsyncGenerator<string> {
    const decoder = new StringDecoder(encoding);
    for await (const bytes of bytesIn(text)) yield decoder.write(bytes ?? '');
  }
  yield '\\x';
  for await (const masked of maskWindows(content(), rules, paths))
    yield Buffer.from(masked, encoding).toString('hex');
}
