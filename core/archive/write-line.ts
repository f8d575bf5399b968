// Writes the line of a row whose values are JSON already. It is the same as `JSON.stringify` gives of the before-image.
import type { QuotedImage } from '@/outbox/batches';

const [quote, backslash, space, tilde] = [0x22, 0x5c, 0x20, 0x7e];
const longestEscape = '\\u0001'.length;
const labels = ['id', 'messageId', 'aggregate', 'type', 'createdAt'] as const;
const nullBytes = Buffer.from('null');
const ending = Buffer.from('}}\n');

export interface LineWriter {
  columns: string[];
  /** The room that `write` needs. */
  mostBytes(image: QuotedImage): number;
  /** Returns where the line ends. */
  write(image: QuotedImage, target: Buffer, start: number): number;
}

function writeBytes(bytes: Uint8Array, target: Buffer, start: number): number {
  target.set(bytes, start);
  return start + bytes.length;
}

/** Most labels are short and need no escape, and for those a loop is quicker than two calls out of JavaScript. */
function writeLabel(label: string | null, target: Buffer, start: number): number {
  if (label === null) return writeBytes(nullBytes, target, start);
  let end = start;
  target[end++] = quote;
  for (let index = 0; index < label.length; index += 1) {
    const code = label.charCodeAt(index);
    if (code < space || code > tilde || code === quote || code === backslash)
      return start + target.write(JSON.stringify(label), start);
    target[end++] = code;
  }
  target[end++] = quote;
  return end;
}

const labelsOf = ({ id, messageId, aggregate, type, createdAt }: QuotedImage): (string | null)[] => [
  id,
  messageId,
  aggregate,
  type,
  createdAt,
];

/** For a table with at least one column. */
export function lineWriterFor(columns: string[]): LineWriter {
  const labelKeys = labels.map((name, index) => Buffer.from(`${index === 0 ? '{' : ','}"${name}":`));
  const columnKeys = columns.map((name, index) =>
    Buffer.from(`${index === 0 ? ',"row":{' : ','}${JSON.stringify(name)}:`),
  );
  const keys = [...labelKeys, ...columnKeys];
  const bytesOfNulls = Buffer.concat([...keys, ending]).length + keys.length * nullBytes.length;
  return {
    columns,
    mostBytes(image) {
      let bytes = bytesOfNulls;
      for (const label of labelsOf(image)) bytes += (label?.length ?? 0) * longestEscape;
      for (const value of image.values) bytes += value?.length ?? 0;
      return bytes;
    },
    write(image, target, start) {
      let [end, index] = [start, 0];
      for (const label of labelsOf(image))
        end = writeLabel(label, target, writeBytes(keys[index++] as Buffer, target, end));
      for (const value of image.values)
        end = writeBytes(value ?? nullBytes, target, writeBytes(keys[index++] as Buffer, target, end));
      return writeBytes(ending, target, end);
    },
  };
}
