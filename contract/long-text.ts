/** A value with more characters than this is never held as one string. */
export const longestWhole = 1024 * 1024;

/** A text that is read in pieces, as often as it is needed. No piece ends inside a character. */
export class LongText {
  constructor(readonly pieces: () => AsyncIterable<string>) {}

  /** Or `JSON.stringify` would archive `{}` in its place. */
  toJSON(): never {
    throw new Error('A long text can only be written in pieces.');
  }
}

/** A value as PostgreSQL writes it, or null. */
export type StoredText = string | LongText | null;

export type Pieces = AsyncIterable<string> | Iterable<string>;

export function isLong(text: unknown): text is LongText {
  return text instanceof LongText;
}

export function piecesOf(text: string | LongText): Pieces {
  return isLong(text) ? text.pieces() : [text];
}

/** The same text, in pieces of at least `length` characters but for the last. */
export async function* gathered(pieces: Pieces, length: number): AsyncGenerator<string> {
  let text = '';
  for await (const piece of pieces) {
    text += piece;
    if (text.length < length) continue;
    yield text;
    text = '';
  }
  if (text) yield text;
}

export async function startOf(text: StoredText, length: number): Promise<string | null> {
  if (text === null) return null;
  for await (const start of gathered(piecesOf(text), length)) return start.slice(0, length).toWellFormed();
  return '';
}

function holdsLongText(value: unknown): value is object {
  return isLong(value) || (typeof value === 'object' && Object.values(value ?? {}).some(holdsLongText));
}

/** What `JSON.stringify` would give, for texts, nulls and objects of them. */
async function* jsonPieces(value: unknown): AsyncGenerator<string> {
  if (isLong(value)) {
    yield '"';
    for await (const piece of value.pieces()) yield JSON.stringify(piece).slice(1, -1);
    yield '"';
  } else if (holdsLongText(value)) {
    for (const [index, [key, member]] of Object.entries(value).entries()) {
      yield `${index === 0 ? '{' : ','}${JSON.stringify(key)}:`;
      yield* jsonPieces(member);
    }
    yield '}';
  } else yield JSON.stringify(value);
}

export async function* jsonLines(values: AsyncIterable<unknown> | Iterable<unknown>): AsyncGenerator<string> {
  for await (const value of values) {
    yield* jsonPieces(value);
    yield '\n';
  }
}
