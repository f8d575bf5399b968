import { type SQL, sql } from 'drizzle-orm';
import type { LiveState } from '@/outbox/health';
import { longestAgeSeconds } from '@/outbox/health-answers';
import { hasIdIn, idOf, keyOf } from '@/outbox/postgres/keys';
import { isScheduled, type Mapping, type Scope } from '@/outbox/postgres/mapping';
import { allOf, anyOf, asText, commaList } from '@/outbox/postgres/sql';
import type { TimeExpression } from '@/outbox/postgres/time';
import { unitedRows } from './united-rows';

/** `arrived` and `delivered` are the rows created and sent within the sampler's window. */
export type SetName = LiveState | 'arrived' | 'delivered';
export type RowSets = Partial<Record<SetName, Scope>>;

/** Never negative, and null for null. */
export function secondsBetween(from: SQL, to: SQL): SQL {
  const seconds = sql`date_part('epoch', ${to}) - date_part('epoch', ${from})`;
  return sql`(case when ${from} is not null then least(greatest(${seconds}, 0), ${sql.raw(String(longestAgeSeconds))}) end)`;
}

export const secondsSince = (instant: SQL): SQL => secondsBetween(instant, sql`now()`);

export const secondsAgo = (seconds: SQL): SQL => sql`(now() - ${seconds} * interval '1 second')`;

function within(scope: Scope | undefined, time: TimeExpression | undefined, ms: number): Scope | undefined {
  if (!scope || !time) return undefined;
  const start = time.fromInstant(secondsAgo(sql`${ms / 1000}::float8`));
  const recent = sql`${time.stored} > ${start} and ${time.stored} <= ${time.fromInstant(sql`now()`)}`;
  return { ...scope, predicate: allOf(scope.predicate, recent) };
}

export function rowSetsOf({ main, states, settings, markedForReplay }: Mapping): RowSets {
  const sent = settings.relay.deletesOnSuccess ? undefined : states.sent;
  const keepsSentRows = sent?.table.oid === main.table.oid;
  const { window } = settings.sampling;
  return {
    pending: states.pending && markedForReplay ? unitedRows(states.pending, markedForReplay) : states.pending,
    inFlight: states.inFlight,
    dead: states.dead,
    arrived: within(keepsSentRows ? main : undefined, main.columns.createdAt, window),
    delivered: within(sent, sent?.columns.finishedAt, window),
  };
}

/** The same columns for every set, so that a probe reads an index, a shared scan and a bounded read alike. */
function selectList({ table, columns }: Scope, only?: string[]): SQL {
  const { createdAt, dueAt, finishedAt, leaseUntil, attempts, aggregate, aggregateType } = columns;
  const instant = (time?: TimeExpression): SQL => time?.toInstant() ?? sql`null::timestamptz`;
  const isDue = dueAt && sql`${dueAt.stored} is null or ${dueAt.stored} <= ${dueAt.fromInstant(sql`now()`)}`;
  const named =
    aggregate && aggregateType ? sql`concat(${aggregateType}, ' ') || ${asText(aggregate)}` : undefined;
  const all = {
    _oc_id: table.key.length > 0 ? idOf(table) : sql`null::text`,
    _oc_created: createdAt?.stored ?? sql`null::int`,
    _oc_created_at: instant(createdAt),
    _oc_due_at: sql`greatest(${instant(createdAt)}, ${instant(dueAt)})`,
    _oc_finished_at: instant(finishedAt),
    _oc_lease_until: instant(leaseUntil),
    _oc_is_due: sql`(${isDue ?? sql`true`})`,
    _oc_is_scheduled: isScheduled(columns) ?? sql`false`,
    _oc_attempts: attempts ?? sql`null::int`,
    _oc_never_tried: (dueAt && columns.neverTried) ?? sql`false`,
    _oc_has_error: columns.hasError ?? sql`null::boolean`,
    _oc_status: sql`left(${asText(columns.status)}, 100)`,
    _oc_type: asText(columns.type),
    _oc_aggregate: named ?? asText(aggregate),
    _oc_sequence: columns.sequence ?? sql`null::int`,
  };
  const wanted = Object.entries(all).filter(([name]) => !only || only.includes(name));
  return commaList(wanted.map(([name, value]) => sql`${value} as ${sql.raw(name)}`));
}

/** The planner folds this subquery away, so the owner's indexes match and unused columns are never read. */
export function rowsOf(scope: Scope, limit?: number): SQL {
  return sql`(select ${selectList(scope)} from ${scope.table.sql} where ${scope.predicate}
    ${limit === undefined ? sql`` : sql`limit ${limit}::bigint`}) _oc_rows`;
}

/** The same with only these columns, since even those that are folded away take time to parse. */
export function narrowRowsOf(scope: Scope, columns: string[]): SQL {
  return sql`(select ${selectList(scope, columns)} from ${scope.table.sql} where ${scope.predicate}) _oc_rows`;
}

/** Those of these rows that are in the set. CASE hides the predicate from the planner, so that it uses the key's index. */
export function rowsById(scope: Scope, ids: string[]): SQL {
  const predicate = allOf(hasIdIn(scope.table, ids), sql`case when ${scope.predicate} then true end`);
  return rowsOf({ ...scope, predicate });
}

export const flagOf = (set: SetName): SQL => sql.raw(`_oc_in_${set.toLowerCase()}`);

/** One pass over a table for several of its sets. With `limit` it looks only at the rows with the highest keys. */
export function sharedScan(scope: Scope, sets: [SetName, Scope][], limit?: number): SQL {
  const flags = commaList(sets.map(([name, { predicate }]) => sql`${predicate} as ${flagOf(name)}`));
  const all = sql`select ${selectList(scope)}, ${flags} from ${scope.table.sql}`;
  if (limit === undefined) return sql`${all} where ${anyOf(...sets.map(([, { predicate }]) => predicate))}`;
  const newestFirst = scope.table.keyIsUnique
    ? sql`order by ${commaList(keyOf(scope.table).map((column) => sql`${column.sql} desc`))}`
    : sql``;
  return sql`select * from (${all} ${newestFirst} limit ${limit}::bigint) _oc_newest
    where ${anyOf(...sets.map(([name]) => flagOf(name)))}`;
}
