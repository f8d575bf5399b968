import { sql } from 'drizzle-orm';
import { examinedRows } from '@/outbox/health-answers';
import { jsonObject, jsonRows, type Probe } from './probe';
import { secondsSince } from './row-sets';

/** Finds due rows that wait behind an earlier row of their aggregate which is dead or retrying. */
export const aggregatesProbe: Probe = {
  reads: ['pending', 'dead'],
  query({ sets: { pending, dead }, mapping }) {
    const columns = pending?.scope.columns;
    if (!pending || !columns?.aggregate || !(columns.createdAt ?? columns.dueAt)) return undefined;
    const position = columns.sequence ? sql`_oc_sequence` : sql`_oc_created_at`;
    const deadHasPosition = columns.sequence ? dead?.scope.columns.sequence : dead?.scope.columns.createdAt;
    const wait = secondsSince(sql`_oc_due_at`);
    // Half the threshold, so that the answer is there by the time that a finding needs it.
    const { blockedAfter, stoppedAfter } = mapping.settings.thresholds;
    const leastWait = Math.min(blockedAfter, stoppedAfter) / 2000;
    // EXISTS spares the dead rows while nothing waits; IS TRUE makes the IN a hashed look-up, never a nested loop.
    const isAwaited = sql`exists (select from _oc_waiting) and (_oc_aggregate in (select aggregate from _oc_waiting)) is true`;
    const holder = sql`_oc_aggregate as aggregate, _oc_id as id, ${position} as position`;
    return sql`(with
      _oc_waiting as materialized (
        select _oc_aggregate as aggregate, ${position} as position, ${wait} as wait from ${pending.rows}
         where _oc_is_due and ${wait} >= ${leastWait}::float8
         order by ${pending.ordered ? sql`_oc_created` : sql`3 desc`} limit ${sql.raw(String(examinedRows))}),
      _oc_holders as materialized (
        select distinct on (aggregate) * from (
          select ${holder}, 'retrying' as state from ${pending.rows} where _oc_attempts > 0 and ${isAwaited}
          ${dead && deadHasPosition ? sql`union all select ${holder}, 'dead' from ${dead.rows} where ${isAwaited}` : sql``}
        ) _oc_failed order by aggregate, position),
      _oc_groups as (
        select h.aggregate, h.id as "holderId", h.state as "holderState", count(*) as waiting, max(w.wait) as "waitSeconds"
          from _oc_waiting w left join _oc_holders h on h.aggregate = w.aggregate and h.position < w.position
         group by 1, 2, 3),
      _oc_blocked as (select * from _oc_groups where aggregate is not null)
      select ${jsonObject({
        examined: sql`select count(*) from _oc_waiting`,
        freeWaitSeconds: sql`select "waitSeconds" from _oc_groups where aggregate is null`,
        count: sql`select count(*) from _oc_blocked`,
        waiting: sql`select coalesce(sum(waiting), 0) from _oc_blocked`,
        longest:
          jsonRows(sql`select left(aggregate, 200) as aggregate, "holderId", "holderState", waiting, "waitSeconds"
          from _oc_blocked order by "waitSeconds" desc limit 5`),
      })})`;
  },
};
