// Turns a text from the wire straight into the UTF-8 of a JSON string. Making a string of each value of a million rows,
// and JSON of that, makes an archived purge slower.
import { type SQL, sql } from 'drizzle-orm';
import type postgres from 'postgres';

/** The driver picks a decoder by the type. This one is `bpchar`, to which a text is cast unchanged and at no cost. */
export const jsonBytesOid = 1042;

/** For `convertTexts`, which then gives this value as bytes. */
export const asJsonBytes = (text: SQL): SQL => sql`${text}::bpchar`;

const [quote, backslash, space] = [0x22, 0x5c, 0x20];
const controlEscapes = Array.from({ length: space }, (_, code) =>
  Buffer.from(JSON.stringify(String.fromCharCode(code)).slice(1, -1)),
);
const longestEscape = '\\u0001'.length;

const usualRoom = new ArrayBuffer(64 * 1024);
const usualBytes = new Uint8Array(usualRoom);
let used = 0;

/** Returns where the JSON string ends. */
function writeQuoted(wire: Buffer, start: number, end: number, target: Uint8Array, from: number): number {
  let to = from;
  target[to++] = quote;
  for (let index = start; index < end; index += 1) {
    const byte = wire[index] as number;
    if (byte < space) for (const escaped of controlEscapes[byte] ?? []) target[to++] = escaped;
    else {
      if (byte === quote || byte === backslash) target[to++] = backslash;
      target[to++] = byte;
    }
  }
  target[to++] = quote;
  return to;
}

function decode(wire: Buffer, start: number, end: number): Uint8Array {
  if (used + (end - start) * longestEscape + 2 > usualBytes.length)
    return Buffer.from(JSON.stringify(wire.toString('utf8', start, end)));
  const from = used;
  used = writeQuoted(wire, start, end, usualBytes, from);
  return new Uint8Array(usualRoom, from, used - from);
}

/** Call it when a row has arrived. The next row's bytes overwrite this one's. */
export function releaseJsonBytes(): void {
  used = 0;
}

export const jsonBytesType: postgres.PostgresType<Uint8Array> = {
  from: [jsonBytesOid],
  parse: (text: string) => Buffer.from(JSON.stringify(text)),
  decode,
};
