import { closingQuote, jsonTokens } from '@/contract/json-tokens';
import { gathered, isLong, jsonLines, longestWhole, LongText } from '@/contract/long-text';
import { compress, compressPieces, decompressPieces } from '@/core/compression';
import { type BatchImage, type BeforeImage, encodeImage } from '@/outbox/batches';

const linesPerMember = 500;

/** Where the content of a JSON string lies in a chunk's text. */
type Place = [start: number, end: number];

const hasLongText = (image: BatchImage): boolean => 'row' in image && Object.values(image.row).some(isLong);

const lineOf = (image: BatchImage): Uint8Array => ('line' in image ? image : encodeImage(image)).line;

async function* linesInPieces(images: BatchImage[]): AsyncGenerator<string> {
  for (const image of images)
    yield* 'line' in image ? [Buffer.from(image.line).toString()] : jsonLines([image]);
}

/** Gzipped NDJSON, as several members, so that they are compressed side by side. */
export async function packImages(images: BatchImage[]): Promise<Buffer[]> {
  // An erasure can empty a chunk, which must still be gzip.
  if (images.length === 0) return [await compress('')];
  if (images.some(hasLongText)) return compressPieces(gathered(linesInPieces(images), 32 * 1024));
  const members = [];
  for (let start = 0; start < images.length; start += linesPerMember)
    members.push(compress(Buffer.concat(images.slice(start, start + linesPerMember).map(lineOf))));
  return Promise.all(members);
}

/** A chunk's text in pieces that do not end inside an escape, each with its place. */
async function* piecesIn(parts: Buffer[]): AsyncGenerator<{ piece: string; start: number }> {
  let start = 0;
  let rest = '';
  for await (const next of decompressPieces(parts)) {
    const text = rest + next;
    const last = text.lastIndexOf('\\');
    let backslashes = 0;
    while (last > text.length - '\\u0000'.length && text[last - backslashes] === '\\') backslashes += 1;
    const end = backslashes % 2 === 1 ? last : text.length;
    yield { piece: text.slice(0, end), start };
    rest = text.slice(end);
    start += end;
  }
  yield { piece: rest, start };
}

function longTextAt(parts: Buffer[], [from, to]: Place): LongText {
  return new LongText(async function* () {
    for await (const { piece, start } of piecesIn(parts)) {
      if (start >= to) return;
      yield JSON.parse(`"${piece.slice(Math.max(from - start, 0), to - start)}"`) as string;
    }
  });
}

/** The place of the quote that opens a column's text, if the line breaks off in one that is long already. */
function longColumnIn(line: string): number | undefined {
  if (line.length <= longestWhole) return undefined;
  const tokens = [...jsonTokens(line)];
  const isInRow = tokens.filter(({ kind }) => kind === 'open').length > 1;
  const start = tokens.at(-1)?.start ?? 0;
  const isLongAndOpen = line.length - start > longestWhole && closingQuote(line, start) === line.length;
  return isInRow && isLongAndOpen ? start : undefined;
}

/** A chunk's lines, with the `Place` of each long text where that text stood. */
async function readLines(parts: Buffer[]): Promise<string[]> {
  const lines: string[] = [];
  let line = '';
  let longFrom: number | undefined;
  for await (const { piece, start } of piecesIn(parts)) {
    let from = 0;
    if (longFrom !== undefined) {
      from = closingQuote(`"${piece}`, 0);
      if (from > piece.length) continue;
      line += JSON.stringify([longFrom, start + from - 1] satisfies Place);
    }
    lines.push(...(line + piece.slice(from)).split('\n'));
    line = lines.pop() ?? '';
    const quote = longColumnIn(line);
    longFrom = quote === undefined ? undefined : start + piece.length - line.length + quote + 1;
    line = line.slice(0, quote);
  }
  return lines;
}

/** A long text stays compressed in `parts` until it is read. */
export async function unpackImages(parts: Buffer[]): Promise<BeforeImage[]> {
  return (await readLines(parts)).map((line) => {
    const image = JSON.parse(line) as BeforeImage;
    for (const name in image.row) {
      const value: unknown = image.row[name];
      if (Array.isArray(value)) image.row[name] = longTextAt(parts, value as Place);
    }
    return image;
  });
}
