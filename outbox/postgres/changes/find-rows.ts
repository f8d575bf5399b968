import { sql } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import type { Changes, RowLocation } from '@/outbox/changes';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Mapping, type Scope, scopesIn, stateOf } from '@/outbox/postgres/mapping';
import { errorTextOf } from '@/outbox/postgres/messages/error-text';
import { asText, textArray } from '@/outbox/postgres/sql';
import { describeReference, readByIds } from './locate-rows';

/** Where changed rows are now. Rows that are in none of the source's tables are absent from the result. */
export async function findRows(
  transaction: Transaction,
  mapping: Mapping,
  changeSummary: ChangeSummary,
  ids: string[],
): Promise<Map<string, RowLocation>> {
  const { dead, sent } = mapping.states;
  const first = await describeReference(transaction, changeSummary.into ?? changeSummary.table);
  const keyShape = (table: typeof first): string =>
    table.key.map(({ name, type }) => `${name} ${type}`).join();
  // A relay that moves a row to its dead or sent table keeps the key, if that table has the same one.
  const tables = [first, mapping.main.table, dead?.table, sent?.table]
    .filter((table) => table !== undefined)
    .filter(
      (table, index, all) =>
        keyShape(table) === keyShape(first) && all.findIndex(({ oid }) => oid === table.oid) === index,
    )
    // The original of a copy stays where it was, and says nothing about the copy.
    .filter(
      (table) =>
        table === first || changeSummary.action !== 'copy' || table.name !== changeSummary.table.name,
    );

  const found = new Map<string, RowLocation>();
  for (const table of tables) {
    const error =
      dead && scopesIn(mapping, table).includes(dead)
        ? sql`case when ${dead.predicate} then ${errorTextOf(dead)} end`
        : sql`null`;
    const messageId = asText(scopesIn(mapping, table)[0]?.columns.messageId);
    const value = sql`json_build_object('state', ${stateOf(mapping, table)}, 'error', ${error}, 'messageId', ${messageId})`;
    const rows = await readByIds<RowLocation>(
      transaction,
      table,
      ids.filter((id) => !found.has(id)),
      value,
    );
    for (const [id, location] of rows) found.set(id, location);
  }
  return found;
}

export async function findDead(
  transaction: Transaction,
  dead: Scope,
  messageIds: string[],
): ReturnType<Changes['findDead']> {
  const { table, predicate, columns } = dead;
  if (!columns.messageId) {
    const anyRow = await transaction.rows(sql`select from ${table.sql} where ${predicate} limit 1`);
    return anyRow.length === 0 ? new Map() : undefined;
  }
  const messageId = asText(columns.messageId);
  return new Map(
    await transaction.texts<[string, string | null]>(
      sql`select ${messageId}, ${errorTextOf(dead)} from ${table.sql} where ${predicate} and ${messageId} = any(${textArray(messageIds)})`,
    ),
  );
}
