import { type SQL, sql } from 'drizzle-orm';
import type { Columns } from '@/contract/config/mapping';
import { type MappedState, stateLabels } from '@/contract/states';
import { liveStates } from '@/outbox/health';
import type { Transaction } from '@/outbox/postgres/connection';
import { expressionOf } from '@/outbox/postgres/discovery/assignments';
import { shapeOf } from '@/outbox/postgres/discovery/shapes';
import { type AccessPath, findAccessPaths } from '@/outbox/postgres/health/access-paths';
import type { Mapping, Scope, StateScope } from '@/outbox/postgres/mapping';
import { scanRows, timeColumnOf } from '@/outbox/postgres/messages/scan';
import { refusalOf } from './finding';
import type { WantedIndex } from './index-statements';

export interface IndexNeed extends WantedIndex {
  severity: 'warning' | 'note';
  /** What the query costs without it. */
  cost: string;
}

/** A state's predicates and columns as the config writes them. Without a state, those of all the source's rows. */
function textsOf(
  { settings }: Mapping,
  scope: Scope,
  state?: MappedState,
): { predicates: string[]; column(name: keyof Columns): string[] } {
  const rows = state && settings.states[state];
  const columns = typeof rows === 'object' ? { ...settings.columns, ...rows.columns } : settings.columns;
  const predicates = typeof rows === 'object' ? [rows.where] : [settings.where, rows];
  return {
    predicates: predicates.filter((text) => text !== undefined),
    column: (name) => (scope.columns[name] ? [expressionOf(columns[name]) ?? []].flat() : []),
  };
}

/**
 * An index on the creation time and the key. It serves both the message list and the sampler's search for the
 * oldest row.
 */
async function inListOrder(
  transaction: Transaction,
  mapping: Mapping,
  scope: Scope,
  state?: MappedState,
): Promise<WantedIndex> {
  const { predicates, column } = textsOf(mapping, scope, state);
  const { columns } = await shapeOf(transaction, scope.table);
  const key = scope.table.key.flatMap(({ name }) => columns.find((one) => one.name === name)?.quoted ?? []);
  return { table: scope.table, predicates, expressions: [...column('createdAt'), ...key] };
}

/** Runs the sampler's index test on any set of rows, by passing them off as the dead state. */
async function pathTo(
  transaction: Transaction,
  mapping: Mapping,
  scope: Scope,
): Promise<AccessPath | undefined> {
  const dead: StateScope = { ...scope, state: 'dead' };
  return (await findAccessPaths(transaction, { ...mapping, states: { dead } })).sets.dead;
}

/** Whether the message list's query needs a sort. The query is only explained, not run. */
async function listSorts(transaction: Transaction, scope: Scope): Promise<boolean> {
  let plan: { 'QUERY PLAN': string }[] = [];
  async function rows(query: SQL): Promise<never[]> {
    plan = await transaction.rows(sql`explain (costs off) ${query}`);
    return [];
  }
  await scanRows(
    { ...transaction, rows },
    scope,
    { order: 'createdAt', descending: true },
    { limit: 50, withErrors: false },
  );
  return plan.some((line) => /^[\s>-]*Sort$/.test(line['QUERY PLAN']));
}

async function stateNeeds(
  transaction: Transaction,
  mapping: Mapping,
  state: MappedState,
  path?: AccessPath,
): Promise<IndexNeed[]> {
  if (!path || (path.indexed && (path.ordered || !path.scope.columns.createdAt))) return [];
  const index = await inListOrder(transaction, mapping, path.scope, state);
  const rows = `${stateLabels[state]} rows`;
  if (path.indexed)
    return [
      {
        ...index,
        severity: 'note',
        cost: `Finding the oldest of the ${rows}, or a page of them, reads them all.`,
      },
    ];
  if (state === 'discarded')
    return [{ ...index, narrows: true, severity: 'note', cost: `Listing ${rows} reads the whole table.` }];
  const cost = `Counting or listing ${rows} reads the whole table, so readings get slower as it grows.`;
  return [{ ...index, narrows: true, severity: 'warning', cost }];
}

async function sentNeeds(
  transaction: Transaction,
  mapping: Mapping,
  arrived?: AccessPath,
  delivered?: AccessPath,
): Promise<IndexNeed[]> {
  const { sent } = mapping.states;
  const needs: IndexNeed[] = [];
  const sorts =
    sent && sent.table.key.length > 0 && timeColumnOf(sent) && (await listSorts(transaction, sent));
  if (sent && (sorts || arrived?.indexed === false)) {
    const cost = arrived
      ? 'The arrival rate and the list of sent rows read the whole table. Once it is large, the rate is left out and the list goes by key.'
      : 'Each page of sent rows sorts them all. Once there are many, the list goes by key.';
    needs.push({
      ...(await inListOrder(transaction, mapping, sent, arrived ? undefined : 'sent')),
      severity: 'note',
      cost,
    });
  }
  if (delivered?.indexed === false) {
    const { predicates, column } = textsOf(mapping, delivered.scope, 'sent');
    const cost = 'Delivery rate and latency read every sent row, and are left out once there are many.';
    needs.push({
      table: delivered.scope.table,
      predicates,
      expressions: column('finishedAt'),
      severity: 'note',
      cost,
    });
  }
  return needs;
}

const lookups = { aggregate: "An aggregate's timeline", messageId: 'Finding a message by its id' } as const;

async function lookupNeeds(transaction: Transaction, mapping: Mapping): Promise<IndexNeed[]> {
  const { main } = mapping;
  const needs: IndexNeed[] = [];
  for (const name of ['aggregate', 'messageId'] as const) {
    const column = main.columns[name];
    if (!column) continue;
    // Some value of the column's own type, which the planner cannot fold away.
    const predicate = sql`${column} = (select ${column} from ${main.table.sql} limit 1)`;
    const isComparable =
      (await refusalOf(transaction, sql`select from ${main.table.sql} where ${predicate} limit 0`)) ===
      undefined;
    if (!isComparable || (await pathTo(transaction, mapping, { ...main, predicate }))?.indexed) continue;
    const expressions = textsOf(mapping, main).column(name);
    needs.push({
      table: main.table,
      predicates: [],
      expressions,
      severity: 'note',
      cost: `${lookups[name]} reads the whole table.`,
    });
  }
  return needs;
}

/** Asks the planner which of the sampler's and the lists' queries no index serves. */
export async function findIndexNeeds(transaction: Transaction, mapping: Mapping): Promise<IndexNeed[]> {
  const { sets } = await findAccessPaths(transaction, mapping);
  const { discarded } = mapping.states;
  const needs: IndexNeed[] = [];
  for (const state of liveStates) needs.push(...(await stateNeeds(transaction, mapping, state, sets[state])));
  if (discarded)
    needs.push(
      ...(await stateNeeds(transaction, mapping, 'discarded', await pathTo(transaction, mapping, discarded))),
    );
  needs.push(...(await sentNeeds(transaction, mapping, sets.arrived, sets.delivered)));
  return [...needs, ...(await lookupNeeds(transaction, mapping))];
}
