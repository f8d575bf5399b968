import { type SQL, sql } from 'drizzle-orm';
import { undeliveredAfterOf } from '@/contract/config/health';
import { watchedRows } from '@/outbox/health-answers';
import { hasIdIn, idOf } from '@/outbox/postgres/keys';
import type { Mapping } from '@/outbox/postgres/mapping';
import { errorTextOf } from '@/outbox/postgres/messages/error-text';
import { headRows, undatedRows } from '@/outbox/row-patterns';
import { jsonObject, jsonRows, type Probe, type ReadableSet } from './probe';
import { rowsById, secondsAgo, secondsSince } from './row-sets';

type WaitingState = 'pending' | 'inFlight';

/** Clocks differ by less. A creation time further ahead says nothing of a row's age. */
const latestRealTime = sql`(now() + interval '5 minutes')`;

const limit = (rows: number): SQL => sql.raw(`limit ${rows}`);
const unionOf = (queries: (SQL | undefined)[]): SQL =>
  sql.join(
    queries.flatMap((query) => (query ? [sql`(${query})`] : [])),
    sql` union all `,
  );

/** When a row's wait began: at its creation, or at its due time if it has never been tried. Null if it does not show. */
export function waitStart(state: WaitingState): SQL {
  const start =
    state === 'pending'
      ? sql`case when _oc_never_tried then _oc_due_at else _oc_created_at end`
      : sql`_oc_created_at`;
  return sql`(case when ${start} <= ${latestRealTime} then ${start} end)`;
}

/** A row with no creation time has waited at least since it became due. */
export const undeliveredSeconds = (state: WaitingState): SQL =>
  secondsSince(sql`coalesce(${waitStart(state)}, _oc_due_at)`);

export const isUnscheduled = (state: WaitingState): SQL =>
  state === 'pending' ? sql`_oc_is_scheduled is not true` : sql`true`;

export const undeliveredAfterSeconds = ({ settings }: Mapping): SQL =>
  sql`${undeliveredAfterOf(settings.thresholds) / 1000}::float8`;

/** The queries for the rows of one state. Where an index gives them in order, each reads only the rows that it returns. */
function queriesFor(
  mapping: Mapping,
  state: WaitingState,
  { rows, ordered, scope }: ReadableSet,
  watched: string[],
): Record<'head' | 'old' | 'undated', SQL> & { again?: SQL } {
  const { createdAt, dueAt } = scope.columns;
  const cutoff = secondsAgo(undeliveredAfterSeconds(mapping));
  const age = undeliveredSeconds(state);
  const isFirstTry =
    state === 'inFlight' && dueAt
      ? sql`_oc_due_at between ${cutoff} and now() and (_oc_never_tried or _oc_attempts = 1 and _oc_has_error is not true)`
      : sql`false`;
  const from = (source: SQL): SQL => sql`
    select _oc_id as id, ${state}::text as state, ${age} as seconds, ${waitStart(state)} is not null as "isDated",
           _oc_is_due as "isDue", _oc_attempts::float8 as attempts, _oc_has_error as "hasError", (${isFirstTry}) is true as "isFirstTry"
      from ${source} where ${isUnscheduled(state)}`;
  const all = from(rows);
  // With no fitting index, ORDER BY the time itself could pick an index on it alone, and walk every sent row.
  const byCreation = ordered ? sql`_oc_created` : sql`_oc_created_at + interval '0'`;
  const isOld = sql`${createdAt && ordered ? sql`_oc_created <= ${createdAt.fromInstant(cutoff)} and` : sql``}
    coalesce(${waitStart(state)}, _oc_due_at) <= ${cutoff}`;
  const undated = sql`${all} and ${waitStart(state)} is null`;
  return {
    head: sql`${all} order by ${createdAt ? byCreation : sql`_oc_sequence, length(_oc_id), _oc_id`} ${limit(headRows)}`,
    // The youngest of them too, so that a flood of older, replayed rows cannot hide one that has just become old.
    old: unionOf(
      [sql`asc`, sql`desc`].map(
        (end) => sql`${all} and ${isOld} order by ${byCreation} ${end} ${limit(watchedRows)}`,
      ),
    ),
    undated:
      createdAt && ordered
        ? unionOf(
            [sql`is null`, sql`> ${createdAt.fromInstant(latestRealTime)}`].map(
              (test) => sql`${undated} and _oc_created ${test} order by _oc_created ${limit(undatedRows)}`,
            ),
          )
        : sql`${undated} ${limit(undatedRows)}`,
    again: watched.length > 0 && scope.table.key.length > 0 ? from(rowsById(scope, watched)) : undefined,
  };
}

/** Finds the rows that have gone undelivered longest, whatever their attempts, lease or next try. */
export const undeliveredProbe: Probe = {
  reads: ['pending', 'inFlight'],
  query({ mapping, sets, watched }) {
    const { pending } = sets;
    if (!pending) return undefined;
    const queries = (['pending', 'inFlight'] as const).flatMap((state) => {
      const set = sets[state];
      // A row keeps its id from one state to the other only within a table.
      const ids = watched.undelivered.filter((row) => sets[row.state]?.scope.table === set?.scope.table);
      return set
        ? [
            queriesFor(
              mapping,
              state,
              set,
              ids.map(({ id }) => id),
            ),
          ]
        : [];
    });
    const rowsOf = (name: keyof (typeof queries)[number]): SQL | undefined =>
      queries.some((ofState) => ofState[name]) ? unionOf(queries.map((ofState) => ofState[name])) : undefined;
    return jsonObject({
      head: jsonRows(mapping.states.dead ? undefined : rowsOf('head')),
      old: jsonRows(rowsOf('old')),
      undated: jsonRows(rowsOf('undated')),
      watched: jsonRows(rowsOf('again')),
    });
  },
};

/** A probe of its own, since the error may be costly to work out, or closed to our role. */
export const errorsProbe: Probe = {
  reads: [],
  query({ mapping: { states }, watched }) {
    if (!states.pending?.columns.error) return undefined;
    const queries = (['pending', 'inFlight'] as const).map((state) => {
      const scope = states[state];
      const ids = watched.quoted.filter((row) => row.state === state).map(({ id }) => id);
      if (!scope || ids.length === 0) return undefined;
      return sql`select ${idOf(scope.table)} as id, ${errorTextOf(scope)} as error from ${scope.table.sql} where ${hasIdIn(scope.table, ids)}`;
    });
    return jsonRows(queries.some(Boolean) ? unionOf(queries) : undefined);
  },
};
