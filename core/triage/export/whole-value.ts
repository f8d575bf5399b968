import type { SQL } from 'drizzle-orm';
import { minute } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import type { ListedScope } from '@/outbox/messages/scopes';
import { readWholeText, type StoredValue } from '@/outbox/messages/values';
import type { Source } from '@/outbox/source';

/** The whole text of a value of the one row in `scope`, read again if the first reading cut it. */
export async function wholeText(
  source: Source,
  scope: ListedScope,
  expression: SQL,
  value: StoredValue,
): Promise<string> {
  if (!value.cut) return value.text;
  if (value.bytes * (value.binary ? 2 : 1) > limits.valueExported) {
    const most = `${limits.valueExported / 2 ** 20} MiB`;
    throw new ConsoleError(
      'too-large',
      `A value is more than ${most} long as text. Read it in the database itself.`,
    );
  }
  const text = await source.read((transaction) => readWholeText(transaction, scope, expression), {
    statementMs: minute,
  });
  if (text === null)
    throw new ConsoleError('conflict', 'A row was deleted while it was being read. Try again.');
  return text;
}
