import type { SQL } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { LongText } from '@/contract/long-text';
import { compressPieces, decompressPieces } from '@/core/compression';
import type { ListedScope } from '@/outbox/postgres/messages/scopes';
import { readWholeText, type StoredValue } from '@/outbox/postgres/messages/values';
import type { Source } from '@/outbox/source';

/**
 * The whole of a value that its first reading cut, from the one row in `scope`. It is read at once and kept
 * compressed, so that a slow download holds nothing open on the source.
 */
export async function readLongValue(
  source: Source,
  scope: ListedScope,
  expression: SQL,
  value: StoredValue,
): Promise<LongText> {
  if (value.bytes * (value.binary ? 2 : 1) > limits.valueExported) {
    const most = `${limits.valueExported / 2 ** 20} MiB`;
    throw new ConsoleError(
      'too-large',
      `A value is more than ${most} long as text. Read it in the database itself.`,
    );
  }
  const parts = await source.read(
    (transaction) => compressPieces(readWholeText(transaction, scope, expression)),
    {
      statementMs: minute,
    },
  );
  return new LongText(() => decompressPieces(parts));
}
