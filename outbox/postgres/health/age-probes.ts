import { type SQL, sql } from 'drizzle-orm';
import { watchedRows } from '@/outbox/health-answers';
import { jsonObject, jsonRows, type Probe, type ReadableSet } from './probe';
import { rowsById, secondsAgo, secondsSince } from './row-sets';

const waitingColumns = sql`_oc_id as id, ${secondsSince(sql`_oc_due_at`)} as "waitSeconds", _oc_attempts::float8 as attempts`;
const longestWaiting = sql`order by "waitSeconds" desc nulls last limit ${sql.raw(String(watchedRows))}`;

function oldestIn(set: ReadableSet | undefined, condition = sql`true`): SQL {
  if (!set) return sql`null`;
  const age = secondsSince(sql`_oc_created_at`);
  // With no fitting index, ORDER BY could pick an index on the time alone, and walk every sent row.
  return set.ordered
    ? sql`(select ${age} from ${set.rows} where ${condition} order by _oc_created limit 1)`
    : sql`(select max(${age}) from ${set.rows} where ${condition})`;
}

/**
 * No index orders rows by the later of two times. But a row is never due before it is created, so the oldest
 * few by creation give a bound, and only rows created before that bound can have waited longer.
 */
function longestDue({ rows, ordered, scope }: ReadableSet, condition: SQL): SQL {
  const { createdAt, dueAt } = scope.columns;
  const all = sql`select ${waitingColumns} from ${rows} where ${condition}`;
  if (!ordered || !createdAt) return sql`${all} ${longestWaiting}`;
  const oldest = sql`${all} order by _oc_created limit ${sql.raw(String(dueAt ? 10 * watchedRows : watchedRows))}`;
  if (!dueAt) return oldest;
  const bound = secondsAgo(sql`(select min("waitSeconds") from _oc_oldest)`);
  // Ordered by creation, or the planner may walk an index on the due time through every pending row.
  const earlier = sql`${all} and _oc_created < ${createdAt.fromInstant(bound)} order by _oc_created`;
  return sql`with _oc_oldest as (select * from (${oldest}) _oc_first ${longestWaiting})
    select * from _oc_oldest union all (select * from (${earlier}) _oc_earlier ${longestWaiting})`;
}

function stillThere({ scope }: ReadableSet, ids: string[], condition: SQL): SQL | undefined {
  if (ids.length === 0 || scope.table.key.length === 0) return undefined;
  return sql`select ${waitingColumns} from ${rowsById(scope, ids)} where ${condition}`;
}

function headOf(set: ReadableSet | undefined, watched: string[], condition: SQL): SQL {
  if (!set) return jsonRows(undefined);
  const again = stillThere(set, watched, condition);
  const head = sql`select * from (${longestDue(set, condition)}) _oc_head`;
  return jsonRows(again ? sql`${head} union all ${again}` : head);
}

export const agesProbe: Probe = {
  reads: ['pending', 'inFlight'],
  query({ sets: { pending, inFlight }, watched, mapping }) {
    if (!pending) return undefined;
    const unscheduled = sql`_oc_is_scheduled is not true`;
    const grace = secondsAgo(sql`${mapping.settings.thresholds.leaseGrace / 1000}::float8`);
    const lapsed =
      inFlight?.scope.columns.leaseUntil && sql`from ${inFlight.rows} where _oc_lease_until < ${grace}`;
    return jsonObject({
      hasBacklog: sql`exists (select from ${pending.rows} where ${unscheduled})
        ${inFlight ? sql`or exists (select from ${inFlight.rows})` : sql``}`,
      oldestSeconds: sql`greatest(${oldestIn(pending, unscheduled)}, ${oldestIn(inFlight)})`,
      due: headOf(pending, watched.due, sql`_oc_is_due`),
      claimed: headOf(inFlight, watched.claimed, sql`true`),
      lapsedCount: lapsed && sql`select count(*) ${lapsed}`,
      lapsed: jsonRows(
        lapsed &&
          sql`select _oc_id as id, ${secondsSince(sql`_oc_lease_until`)} as "lapsedSeconds" ${lapsed} order by 2 desc limit 100`,
      ),
    });
  },
};

export const oldestDeadProbe: Probe = {
  reads: ['dead'],
  query: ({ sets: { dead } }) => dead?.scope.columns.createdAt && jsonObject({ seconds: oldestIn(dead) }),
};

export const retriesProbe: Probe = {
  reads: ['pending'],
  query({ sets: { pending }, watched }) {
    if (!pending?.scope.columns.attempts) return undefined;
    const retrying = sql`from ${pending.rows} where _oc_attempts > 0`;
    // Ordered by a hash, so that the sample favours neither old rows nor new ones.
    const sample = sql`select ${waitingColumns} ${retrying} order by hashtext(_oc_id) limit ${sql.raw(String(watchedRows))}`;
    return sql`(select ${jsonObject({
      count: sql`count(*)`,
      mostAttempts: sql`max(_oc_attempts)`,
      sample: sql`case when count(*) = 0 then '[]' else ${jsonRows(sample)} end`,
      watched: jsonRows(stillThere(pending, watched.retrying, sql`true`)),
    })} ${retrying})`;
  },
};
