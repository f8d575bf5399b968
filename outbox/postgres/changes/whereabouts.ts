import { sql } from 'drizzle-orm';
import type { Footprint } from '@/contract/footprint';
import type { MappedState } from '@/contract/states';
import type { Transaction } from '@/outbox/postgres/connection';
import { isScheduled, type Mapping, scopesIn, stateOf } from '@/outbox/postgres/mapping';
import { errorTextOf } from '@/outbox/postgres/messages/error-text';
import { allOf, isNotTrue } from '@/outbox/postgres/sql';
import { describeReference, readByIds } from './locate-rows';

export interface Whereabouts {
  /** Null for a row that matches no state. */
  state: MappedState | null;
  error: string | null;
}

/** Where changed rows are now. Rows that are in none of the source's tables are absent from the result. */
export async function findRows(
  transaction: Transaction,
  mapping: Mapping,
  footprint: Footprint,
  ids: string[],
): Promise<Map<string, Whereabouts>> {
  const { dead, sent } = mapping.states;
  const first = await describeReference(transaction, footprint.into ?? footprint.table);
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
    .filter((table) => table === first || footprint.action !== 'copy' || table.name !== footprint.table.name);

  const found = new Map<string, Whereabouts>();
  for (const table of tables) {
    const error =
      dead && scopesIn(mapping, table).includes(dead)
        ? sql`case when ${dead.predicate} then ${errorTextOf(dead)} end`
        : sql`null`;
    const value = sql`json_build_object('state', ${stateOf(mapping, table)}, 'error', ${error})`;
    const rows = await readByIds<Whereabouts>(
      transaction,
      table,
      ids.filter((id) => !found.has(id)),
      value,
    );
    for (const [id, whereabouts] of rows) found.set(id, whereabouts);
  }
  return found;
}

/** The backlog, counted no further than `most`. */
export async function countBacklog(
  transaction: Transaction,
  { states }: Mapping,
  most: number,
): Promise<number> {
  let backlog = 0;
  for (const scope of [states.pending, states.inFlight].filter((scope) => scope !== undefined)) {
    const scheduled = scope.state === 'pending' ? isScheduled(scope.columns) : undefined;
    const [row] = await transaction.rows<{ count: number }>(sql`
      select count(*)::int as count
      from (select from ${scope.table.sql} where ${allOf(scope.predicate, scheduled && isNotTrue(scheduled))} limit ${most}) _oc_backlog`);
    backlog += row?.count ?? 0;
  }
  return backlog;
}
