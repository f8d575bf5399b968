import { type SQL, sql } from 'drizzle-orm';
import type { InboxSettings } from '@/contract/config/reconciliation';
import { describeTable, findColumn } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { fragment, textArray } from '@/outbox/postgres/sql';
import { isoText, timeExpression } from '@/outbox/postgres/time';

const ownRows = ({ where }: InboxSettings): SQL => fragment(where ?? 'true');

export async function readConsumed(
  transaction: Transaction,
  inbox: InboxSettings,
  messageIds: string[],
): Promise<Map<string, string | null>> {
  if (messageIds.length === 0) return new Map();
  const table = await describeTable(transaction, inbox.table);
  // Compared in the column's own type, so that its index serves and a UUID's letter case does not matter.
  const column = findColumn(table, inbox.messageId);
  const matches = column
    ? sql`${column.sql} = _oc_id::${sql.raw(column.type)}`
    : sql`${fragment(inbox.messageId)}::text = _oc_id`;
  const consumedAt =
    inbox.consumedAt === undefined
      ? sql`null::text`
      : isoText(sql`min(${timeExpression(inbox.consumedAt).toInstant()})`);
  const rows = await transaction.rows<{ _oc_id: string; _oc_at: string | null }>(sql`
    select _oc_id, ${consumedAt} as _oc_at
    from unnest(${textArray(messageIds)}) _oc_asked (_oc_id) join ${table.sql} on ${matches}
    where ${ownRows(inbox)} group by _oc_id`);
  return new Map(rows.map((row) => [row._oc_id, row._oc_at]));
}

export async function readOldestConsumed(
  transaction: Transaction,
  inbox: InboxSettings & Required<Pick<InboxSettings, 'consumedAt'>>,
): Promise<string | null> {
  const table = await describeTable(transaction, inbox.table);
  const time = timeExpression(inbox.consumedAt);
  const [row] = await transaction.rows<{ oldest: string | null }>(
    sql`select ${isoText(time.toInstant(sql`min(${time.stored})`))} as oldest from ${table.sql} where ${ownRows(inbox)}`,
  );
  return row?.oldest ?? null;
}
