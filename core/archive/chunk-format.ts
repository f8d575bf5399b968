import { closingQuote, jsonTokens } from '@/contract/json-tokens';
import { gathered, isLong, jsonLines, longestWhole, LongText } from '@/contract/long-text';
import { compress, compressPieces, decompressPieces } from '@/core/compression';
import { type BatchImage, type BeforeImage, encodeImage, type QuotedImage } from '@/outbox/batches';
import { type LineWriter, lineWriterFor } from './write-line';

const memberBytes = 256 * 1024;
/** In UTF-8, for one unit of a string's length. */
const mostBytesPerUnit = 3;

/** Where the content of a JSON string lies in a chunk's text. */
type Place = [start: number, end: number];

const hasLongText = (image: BatchImage): boolean => 'row' in image && Object.values(image.row).some(isLong);

export interface Packer {
  add(image: BatchImage): void;
  finish(): Promise<Buffer[]>;
}

/** Makes gzipped NDJSON as several members, each compressed off the main thread as soon as it is full. */
export function startPacker(): Packer {
  /** An image with a long text waits, so that only one is read at a time. */
  const members: (Promise<Buffer> | BatchImage)[] = [];
  let [text, length] = [Buffer.alloc(0), 0];
  let writer: LineWriter | undefined;
  function endMember(): void {
    if (length > 0) members.push(compress(text.subarray(0, length)));
    [text, length] = [Buffer.alloc(0), 0];
  }
  function makeRoom(bytes: number): void {
    if (length + bytes <= text.length) return;
    endMember();
    text = Buffer.allocUnsafe(Math.max(memberBytes, bytes));
  }
  function addLine(line: string): void {
    makeRoom(line.length * mostBytesPerUnit);
    length += text.write(line, length);
  }
  function addQuoted(image: QuotedImage): void {
    if (writer?.columns !== image.columns) writer = lineWriterFor(image.columns);
    makeRoom(writer.mostBytes(image));
    length = writer.write(image, text, length);
  }
  return {
    add(image) {
      if ('values' in image) return addQuoted(image);
      if (!hasLongText(image)) return addLine(('line' in image ? image : encodeImage(image)).line);
      endMember();
      members.push(image);
    },
    async finish() {
      endMember();
      // An erasure can empty a chunk, which must still be gzip.
      if (members.length === 0) return [await compress('')];
      const parts: Buffer[] = [];
      for (const member of members)
        if (member instanceof Promise) parts.push(await member);
        else parts.push(...(await compressPieces(gathered(jsonLines([member]), 32 * 1024))));
      return parts;
    },
  };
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

/** A chunk's lines, some at a time, with the `Place` of each long text where that text stood. */
async function* readLines(parts: Buffer[]): AsyncGenerator<string[]> {
  let line = '';
  let longFrom: number | undefined;
  for await (const { piece, start } of piecesIn(parts)) {
    let from = 0;
    if (longFrom !== undefined) {
      from = closingQuote(`"${piece}`, 0);
      if (from > piece.length) continue;
      line += JSON.stringify([longFrom, start + from - 1] satisfies Place);
    }
    const lines = (line + piece.slice(from)).split('\n');
    line = lines.pop() ?? '';
    const quote = longColumnIn(line);
    longFrom = quote === undefined ? undefined : start + piece.length - line.length + quote + 1;
    line = line.slice(0, quote);
    yield lines;
  }
}

function parseImage(line: string, parts: Buffer[]): BeforeImage {
  const image = JSON.parse(line) as BeforeImage;
  for (const name in image.row) {
    const value: unknown = image.row[name];
    if (Array.isArray(value)) image.row[name] = longTextAt(parts, value as Place);
  }
  return image;
}

/** A long text stays compressed in `parts` until it is read. */
export async function unpackImages(parts: Buffer[]): Promise<BeforeImage[]> {
  const images: BeforeImage[] = [];
  // Parsed as they come, so that the chunk's text is never in memory whole.
  for await (const lines of readLines(parts)) images.push(...lines.map((line) => parseImage(line, parts)));
  return images;
}
