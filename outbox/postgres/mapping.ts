import { type SQL, sql } from 'drizzle-orm';
import { plainColumnName, whyUnmapped } from '@/contract/config/mapped-fields';
import { type Columns, type TimeColumn, timeColumnNames } from '@/contract/config/mapping';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { type MappedState, mappedStates, type State } from '@/contract/states';
import { describeTable, findColumn, type Table } from './catalog';
import type { Transaction } from './connection';
import { type DeliverySigns, deliverySignsIn } from './delivery-signs';
import { allOf, fragment, isNotTrue } from './sql';
import { type TimeExpression, timeExpression } from './time';

type TimeName = (typeof timeColumnNames)[number];

/** The mapped columns, as expressions over a row. Only the table of the pending rows has the signs of delivery. */
export type Expressions = DeliverySigns &
  Partial<Record<TimeName, TimeExpression> & Record<Exclude<keyof Columns, TimeName>, SQL>>;

/** Some of a source's rows. Select `from table.sql where predicate`, and never alias the table. */
export interface Scope {
  table: Table;
  predicate: SQL;
  columns: Expressions;
}

export interface StateScope extends Scope {
  state: State;
}

/** A source's settings, resolved against its catalog. */
export interface Mapping {
  settings: SourceSettings;
  /** Every row of the source in its main table, whatever its state. */
  main: Scope;
  states: Partial<Record<State, StateScope>>;
  /** Further pending rows, in the table of the dead ones. */
  markedForReplay?: StateScope;
}

function expressionsOf(columns: Columns): Expressions {
  const isTime = (name: string): boolean => timeColumnNames.some((time) => time === name);
  return Object.fromEntries(
    Object.entries<TimeColumn>(columns).map(([name, column]) => [
      name,
      typeof column === 'string' && !isTime(name) ? fragment(column) : timeExpression(column),
    ]),
  );
}

function inheritedColumns(columns: Columns, table: Table): Columns {
  return Object.fromEntries(
    Object.entries<TimeColumn>(columns).filter(([, column]) => {
      const name = plainColumnName(typeof column === 'string' ? column : column.column);
      return name !== undefined && findColumn(table, name) !== undefined;
    }),
  );
}

async function stateScope(
  transaction: Transaction,
  settings: SourceSettings,
  main: Scope,
  state: MappedState,
): Promise<StateScope | undefined> {
  const rows = settings.states[state];
  if (rows === undefined) return undefined;
  if (typeof rows === 'string') {
    return {
      ...main,
      state,
      predicate: settings.where ? allOf(main.predicate, fragment(rows)) : fragment(rows),
    };
  }
  const table = await describeTable(transaction, rows.table, rows.key);
  const columns = expressionsOf({ ...inheritedColumns(settings.columns, table), ...rows.columns });
  return { state, table, columns, predicate: fragment(rows.where ?? 'true') };
}

/**
 * A row whose first attempt is not yet due. Undefined where `dueAt` is not mapped. A backoff moves the due time too, so
 * without evidence that a row was never tried, none is scheduled.
 */
export function isScheduled({ dueAt, neverTried }: Expressions): SQL | undefined {
  if (!dueAt) return undefined;
  return neverTried ? allOf(sql`${dueAt.stored} > ${dueAt.fromInstant(sql`now()`)}`, neverTried) : sql`false`;
}

function markedScope(settings: SourceSettings, { pending, dead }: Mapping['states']): StateScope | undefined {
  if (!settings.markedForReplay || !pending || !dead || dead.table.oid === pending.table.oid)
    return undefined;
  const predicate = allOf(fragment(settings.markedForReplay), isNotTrue(dead.predicate));
  return { ...dead, state: 'pending', predicate };
}

export async function resolveMapping(transaction: Transaction, settings: SourceSettings): Promise<Mapping> {
  const main: Scope = {
    table: await describeTable(transaction, settings.table, settings.key),
    predicate: fragment(settings.where ?? 'true'),
    columns: expressionsOf(settings.columns),
  };
  const states: Mapping['states'] = {};
  for (const state of mappedStates) {
    const scope = await stateScope(transaction, settings, main, state);
    if (scope) states[state] = scope;
  }
  const { pending } = states;
  if (pending) {
    const { attempts } = pending.columns;
    // The states of one table share this object.
    Object.assign(pending.columns, await deliverySignsIn(transaction, settings, pending.table, attempts));
    const derived = { retrying: attempts && sql`${attempts} > 0`, scheduled: isScheduled(pending.columns) };
    for (const state of ['retrying', 'scheduled'] as const) {
      if (derived[state])
        states[state] = { ...pending, state, predicate: allOf(pending.predicate, derived[state]) };
    }
  }
  return { settings, main, states, markedForReplay: markedScope(settings, states) };
}

export function requireScope(mapping: Mapping, state: State): StateScope {
  const scope = mapping.states[state];
  if (!scope) throw new ConsoleError('not-supported', whyUnmapped(mapping.settings, state));
  return scope;
}

/** The mapped states that share a table, in the order that decides a row which matches several. */
export function scopesIn(mapping: Mapping, table: Table): StateScope[] {
  return (['inFlight', 'dead', 'pending', 'discarded', 'sent'] as const)
    .map((state) => mapping.states[state])
    .concat(mapping.markedForReplay)
    .filter((scope): scope is StateScope => scope?.table.oid === table.oid);
}

/** A row's mapped state as text, or null if it matches none. */
export function stateOf(mapping: Mapping, table: Table): SQL {
  const cases = scopesIn(mapping, table).map(
    ({ predicate, state }) => sql`when ${predicate} then ${state}::text`,
  );
  return cases.length === 0 ? sql`null::text` : sql`(case ${sql.join(cases, sql` `)} end)`;
}
