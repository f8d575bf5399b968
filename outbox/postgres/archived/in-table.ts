import { sql } from 'drizzle-orm';
import { readByIds } from '@/outbox/postgres/changes/locate-rows';
import type { PlannedChange } from '@/outbox/postgres/changes/planned-change';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import { columnBehind } from '@/outbox/postgres/messages/conditions';
import { scopesOf } from '@/outbox/postgres/messages/scopes';
import { asText, textArray } from '@/outbox/postgres/sql';
import { resendReasons } from '@/outbox/resending';

const typeOfMessageId = ({ table, columns: { messageId } }: Scope): string | undefined =>
  messageId && columnBehind(table, messageId)?.type;

/** Those of these message ids that a row of the source has, in any state. */
async function findMessageIds(
  transaction: Transaction,
  mapping: Mapping,
  from: Scope,
  messageIds: string[],
): Promise<Set<string>> {
  const selects = scopesOf(mapping, undefined).flatMap((scope) => {
    const { messageId } = scope.columns;
    if (!messageId) return [];
    const type = typeOfMessageId(scope);
    // In the column's own type, its index is usable.
    const isAmong =
      type && type === typeOfMessageId(from) && /^(uuid|bigint|integer)$/.test(type)
        ? sql`${messageId} = any(${textArray(messageIds)}::${sql.raw(type)}[])`
        : sql`${messageId}::text = any(${textArray(messageIds)})`;
    return sql`select ${messageId}::text from ${scope.table.sql} where ${scope.predicate} and ${isAmong}`;
  });
  if (selects.length === 0 || messageIds.length === 0) return new Set();
  return new Set((await transaction.texts<[string]>(sql.join(selects, sql` union all `))).flat());
}

/** For each of these archived rows that must not be inserted, the reason. */
export async function findInTable(
  transaction: Transaction,
  mapping: Mapping,
  { scope, insertion }: PlannedChange,
  rows: { id: string; messageId: string | null }[],
): Promise<Map<string, string>> {
  const ids = rows.map(({ id }) => id);
  const underKey = await readByIds<string | null>(
    transaction,
    scope.table,
    ids,
    asText(scope.columns.messageId),
  );
  // Only a replay that inserts can have given a message another key, or put it in another table.
  const messageIds = insertion ? rows.flatMap(({ messageId }) => messageId ?? []) : [];
  const elsewhere = await findMessageIds(transaction, mapping, scope, messageIds);
  const needsKey =
    !insertion ||
    (insertion.table.oid === scope.table.oid &&
      scope.table.key.every((key) =>
        insertion.values.some(
          ({ column, expression }) => column.name === key.name && expression === column.sql,
        ),
      ));

  const reasons = new Map<string, string>();
  for (const { id, messageId } of rows) {
    const other = underKey.get(id);
    const isSame = other !== undefined && (other === null || messageId === null || other === messageId);
    if (isSame || elsewhere.has(messageId ?? '')) reasons.set(id, resendReasons.inTable);
    else if (other !== undefined && needsKey) reasons.set(id, resendReasons.keyTaken);
  }
  return reasons;
}
