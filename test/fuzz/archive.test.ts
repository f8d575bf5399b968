import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect } from 'vitest';
import { isLong, longestWhole, LongText } from '@/contract/long-text';
import { unpackImages } from '@/core/archive/chunk-format';
import { encodeImage } from '@/outbox/batches';
import { jsonBytesType, releaseJsonBytes } from '@/outbox/postgres/pool/json-bytes';
import { packImages } from '@/test/support/pack-images';
import { fuzz } from './fuzz';

const unit = fc.constantFrom(...'"\\\n\r\t\x01\x7f\u2028{}[],:u0aé😀', '\\"', '\\u0041', 'null');
const text = fc.oneof(fc.string({ unit }), fc.string({ unit: 'grapheme' }));
const columnName = fc.oneof(text, fc.constantFrom('row', '__proto__', 'toJSON', '1'));

function imagesOf(value, maxLength) {
  const label = fc.option(text);
  const row = fc.array(fc.tuple(columnName, value), { maxLength: 5 }).map(Object.fromEntries);
  const image = fc.record({
    id: text,
    messageId: label,
    aggregate: label,
    type: label,
    createdAt: label,
    row,
  });
  return fc.array(image, { maxLength });
}

async function whole(value) {
  if (!isLong(value)) return value;
  let joined = '';
  for await (const piece of value.pieces()) joined += piece;
  return joined;
}

async function linesOf(images) {
  let lines = '';
  for (const image of images) {
    const columns = await Promise.all(
      Object.entries(image.row).map(async ([name, value]) => [name, await whole(value)]),
    );
    lines += `${JSON.stringify({ ...image, row: Object.fromEntries(columns) })}\n`;
  }
  return lines;
}

/** As a sweep reads a row from the wire. */
function quoted({ row, ...labels }) {
  const bytesOf = (value) =>
    Buffer.from(jsonBytesType.decode(Buffer.from(` ${value} `), 1, Buffer.byteLength(value) + 1));
  releaseJsonBytes();
  const values = Object.values(row).map((value) => (value === null ? null : bytesOf(value)));
  return { ...labels, columns: Object.keys(row), values };
}

/** A batch encodes a row as it arrives, unless it may have a long text. A resend has both kinds. */
function encodedOrNot(image, index) {
  const values = Object.values(image.row);
  if (index % 3 === 2 || values.some(isLong)) return image;
  return index % 3 === 0 && values.length > 0 ? quoted(image) : encodeImage(image);
}

/** The comparisons are of booleans, so that a failure does not print megabytes. */
async function expectExactChunk(images) {
  const [parts, lines] = [await packImages(images.map(encodedOrNot)), await linesOf(images)];
  expect(gunzipSync(Buffer.concat(parts)).toString() === lines, 'gunzip gives the lines').toBe(true);
  expect((await linesOf(await unpackImages(parts))) === lines, 'the console reads them back').toBe(true);
}

fuzz(
  'a chunk is gzipped NDJSON, and gives back each text',
  200,
  fc.asyncProperty(imagesOf(fc.option(text), 8), fc.constantFrom(1, 1, 1, 500), (images, times) =>
    expectExactChunk(Array(times).fill(images).flat()),
  ),
);

const longText = fc
  .tuple(fc.string({ unit, minLength: 1 }), fc.integer({ min: -9, max: 70_000 }))
  .map(([piece, more]) => {
    const times = Math.ceil((longestWhole + more) / piece.length);
    return new LongText(async function* () {
      for (let done = 0; done < times; done += 9001) yield piece.repeat(Math.min(9001, times - done));
    });
  });

fuzz(
  'the same with texts that are never held whole',
  4,
  fc.asyncProperty(imagesOf(fc.oneof(text, longText), 2), expectExactChunk),
);
