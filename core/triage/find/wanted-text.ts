import { maskMark } from '@/contract/masking';

/** A text that someone has pasted, in the forms in which it is looked for. */
export interface WantedText {
  text: string;
  /** What an id may be, to count as this text. Systems differ in the case that they give a UUID or a code. */
  variants: string[];
  /** A stored value that has the text holds one of these as a word, however JSON or bytes have escaped it. */
  spellings: string[];
  /** Where a value has the text as a word, in any case, or -1. */
  indexIn(value: string): number;
}

const uuid = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/gi;
const instant = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*/g;
const blank = (text: string): string => ' '.repeat(text.length);

function spellingsOf(text: string): string[] {
  const [longest] = (text.match(/[a-z\d]+(?:[-_.:][a-z\d]+)*/gi) ?? []).toSorted(
    (a, b) => b.length - a.length,
  );
  if (longest) return [longest];
  const cases = [
    ...new Set([
      text,
      text.toLowerCase(),
      text.toUpperCase(),
      text.replace(/^./u, (first) => first.toUpperCase()),
    ]),
  ];
  const inJson = (one: string): string =>
    one.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const inBytes = (one: string): string =>
    [...Buffer.from(one)]
      .map((byte) => (byte < 128 ? String.fromCharCode(byte) : `\\${byte.toString(8)}`))
      .join('');
  return [...new Set(cases.flatMap((one) => [one, inJson(one), inBytes(one)]))];
}

export function wantedText(pasted: string): WantedText {
  // People write an order number as #8518, and Windows writes a UUID in braces.
  const text = /^#(.+)$|^\{([\da-f-]{36})\}$/is.exec(pasted)?.slice(1).find(Boolean) ?? pasted;
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const asWord = new RegExp(`(?<![a-z\\d]|\\d\\.(?=\\d))${literal}(?![a-z\\d]|(?<=\\d)\\.\\d)`, 'iu');
  return {
    text,
    variants: [...new Set([pasted, text, text.toLowerCase(), text.toUpperCase()])],
    spellings: spellingsOf(text),
    indexIn(value) {
      const shown = value.replaceAll(maskMark, blank);
      // By chance, a short number is a part of many a UUID and time.
      return (text.length < 8 ? shown.replace(uuid, blank).replace(instant, blank) : shown).search(asWord);
    },
  };
}
