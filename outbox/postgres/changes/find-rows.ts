import { type SQL, sql } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import { type ReplayAction, replayFrom } from '@/contract/config/repairs';
import type { MappedState } from '@/contract/states';
import type { Changes, RowLocation, StartedReplay } from '@/outbox/changes';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { type Mapping, requireScope, scopesIn, stateOf } from '@/outbox/postgres/mapping';
import { errorTextOf } from '@/outbox/postgres/messages/error-text';
import { asText, fragment, textArray } from '@/outbox/postgres/sql';
import { instantOf } from '@/outbox/postgres/time';
import { describeReference, readByIds } from './locate-rows';

/** Undefined if the settings have another action than the one that ran. */
function actionOf(
  { settings }: Mapping,
  ran: ChangeSummary,
  { state }: StartedReplay,
): ReplayAction | undefined {
  const action = settings.replay && replayFrom(settings.replay, state);
  return action && !('unavailable' in action) && ran.action in action ? action : undefined;
}

/** A row's state in the table where the replay left it. */
function stateAfter(mapping: Mapping, table: Table, ran: ChangeSummary, replay?: StartedReplay): SQL {
  const { delivered, lastTriedAt } = (replay && actionOf(mapping, ran, replay)) ?? {};
  let state = stateOf(mapping, table);
  if (lastTriedAt && replay?.startedAt) {
    const wasTried = sql`${fragment(lastTriedAt)} > ${instantOf(replay.startedAt.toISOString())}`;
    state = sql`case when ${state} = 'dead' and (${wasTried}) is not true then 'pending' else ${state} end`;
  }
  return delivered
    ? sql`case when ${fragment(delivered)} then 'sent' else coalesce(${state}, 'pending') end`
    : state;
}

/** The tables in which a changed row can be found by its key, beginning with the one where the change left it. */
function tablesToSearch({ main, states, settings }: Mapping, ran: ChangeSummary, first: Table): Table[] {
  const keyShape = ({ key }: Table): string => key.map(({ name, type }) => `${name} ${type}`).join();
  // A replay that draws a new key shows that the dead rows are numbered on their own, so equal keys would be strangers.
  const sharesKeys = !first.key.some(({ name }) => settings.replay?.move?.omit.includes(name));
  // A relay that moves a row to its dead or sent table keeps the key, if that table has the same one.
  return (
    [first, main.table, sharesKeys ? states.dead?.table : undefined, states.sent?.table]
      .filter((table) => table !== undefined)
      .filter(
        (table, index, all) =>
          keyShape(table) === keyShape(first) && all.findIndex(({ oid }) => oid === table.oid) === index,
      )
      // The original of a copy stays where it was, and says nothing about the copy.
      .filter(
        (table) =>
          table === first || !['copy', 'insert'].includes(ran.action) || table.name !== ran.table.name,
      )
  );
}

/** Where changed rows are now. Rows that are in none of the source's tables are absent from the result. */
export async function findRows(
  transaction: Transaction,
  mapping: Mapping,
  changeSummary: ChangeSummary,
  ids: string[],
  replay?: StartedReplay,
): Promise<Map<string, RowLocation>> {
  const { dead } = mapping.states;
  const first = await describeReference(transaction, changeSummary.into ?? changeSummary.table);
  const found = new Map<string, RowLocation>();
  for (const table of tablesToSearch(mapping, changeSummary, first)) {
    const state =
      table === first ? stateAfter(mapping, table, changeSummary, replay) : stateOf(mapping, table);
    const error =
      dead && scopesIn(mapping, table).includes(dead)
        ? sql`case when ${dead.predicate} then ${errorTextOf(dead)} end`
        : sql`null`;
    const messageId = asText(scopesIn(mapping, table)[0]?.columns.messageId);
    const value = sql`json_build_object('state', ${state}, 'error', ${error}, 'messageId', ${messageId})`;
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

export async function findMoved(
  transaction: Transaction,
  mapping: Mapping,
  messageIds: string[],
): ReturnType<Changes['findMoved']> {
  const dead = requireScope(mapping, 'dead');
  if (!dead.columns.messageId) {
    const anyRow = await transaction.rows(sql`select from ${dead.table.sql} where ${dead.predicate} limit 1`);
    return anyRow.length === 0 ? new Map() : undefined;
  }
  const { pending, inFlight } = mapping.settings.relay.requeues ? mapping.states : {};
  const selects = [dead, pending, inFlight].flatMap((scope) => {
    if (!scope) return [];
    const messageId = asText(scope.columns.messageId);
    return sql`select ${messageId}, ${scope.state}::text, ${errorTextOf(scope)} from ${scope.table.sql}
      where ${scope.predicate} and ${messageId} = any(${textArray(messageIds)})`;
  });
  // One statement, so that a message which changes its state meanwhile is seen in one of them.
  const rows = await transaction.texts<[string, MappedState, string | null]>(
    sql.join(selects, sql` union all `),
  );
  return new Map(rows.map(([messageId, state, error]) => [messageId, { state, error, messageId }]));
}
