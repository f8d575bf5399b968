import { limits } from '@/contract/limits';
import type { MessageAddress, StoredMessage } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { timeText } from '@/outbox/postgres/time';
import { columnBehind } from './conditions';
import { locateMessage, messageNotFound } from './locate-message';
import { readValues } from './values';

const documents = ['payload', 'headers', 'error'] as const;
const fields = [
  ...documents,
  'messageId',
  'correlationId',
  'aggregateType',
  'sequence',
  'schemaVersion',
  'leaseUntil',
] as const;

export async function readMessage(
  transaction: Transaction,
  mapping: Mapping,
  address: MessageAddress,
): Promise<StoredMessage> {
  const { scope, summary } = await locateMessage(transaction, mapping, address);
  const { table, columns } = scope;
  const shownApart = documents.map((field) => columns[field] && columnBehind(table, columns[field]));
  const others = table.columns.filter((column) => !shownApart.includes(column));
  const wanted = [
    ...fields.map((field) => ({
      expression: field === 'leaseUntil' ? timeText(columns.leaseUntil) : columns[field],
      most: field === 'payload' ? limits.payloadShown : limits.valueShown,
    })),
    ...others.map((column) => ({ expression: column.sql, most: limits.valueShown })),
  ];
  const [row] = await readValues(transaction, scope, wanted, 1);
  if (!row) throw messageNotFound();
  return {
    summary,
    fields: new Map(fields.map((field, index) => [field, row.values[index] ?? null])),
    columns: others.map(({ name, type }, index) => ({
      name,
      type,
      value: row.values[fields.length + index] ?? null,
    })),
  };
}
