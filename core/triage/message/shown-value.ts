import type { ShownValue } from '@/contract/message';
import type { StoredValue } from '@/outbox/messages';

/** The bytes of a binary value's stored text. Undefined where the value has been masked as a whole. */
function bytesOf(text: string): Buffer | undefined {
  return text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex') : undefined;
}

function readableText(bytes: Buffer, cut: boolean): string | undefined {
  try {
    // A cut may fall inside a character, which `stream` holds back.
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes, { stream: cut });
    return /[^\P{Cc}\t\r\n]/u.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

export function shownValue(
  stored: StoredValue | null | undefined,
  mask: (text: string) => string | null,
): ShownValue | null {
  if (!stored) return null;
  const { binary, bytes, cut } = stored;
  const text = mask(stored.text) ?? '';
  const content = binary ? bytesOf(text) : undefined;
  if (!content) return { text, encoding: 'text', bytes, cut };
  const readable = readableText(content, cut);
  return { text: readable ?? text, encoding: readable === undefined ? 'hex' : 'utf8', bytes, cut };
}
