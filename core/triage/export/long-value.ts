import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { LongText } from '@/contract/long-text';
import { compressPieces, decompressPieces } from '@/core/compression';
import type { ExportedValue } from '@/outbox/messages';

/**
 * The whole of a value that its first reading cut. It is read at once and kept
 * compressed, so that a slow download holds nothing open on the source.
 */
export async function readLongValue(value: ExportedValue): Promise<LongText> {
  if (value.bytes * (value.binary ? 2 : 1) > limits.valueExported) {
    const most = `${limits.valueExported / 2 ** 20} MiB`;
    throw new ConsoleError(
      'too-large',
      `A value is more than ${most} long as text. Read it in the database itself.`,
    );
  }
  const parts = await value.readWhole(compressPieces);
  return new LongText(() => decompressPieces(parts));
}
