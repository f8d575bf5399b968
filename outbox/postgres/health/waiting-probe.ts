import { type SQL, sql } from 'drizzle-orm';
import { keyOf } from '@/outbox/postgres/keys';
import { asText, commaList } from '@/outbox/postgres/sql';
import { mostWaitingGroups } from '@/outbox/row-patterns';
import { jsonObject, jsonRows, type Probe, type ReadableSet } from './probe';
import { secondsSince } from './row-sets';
import { isUnscheduled, undeliveredAfterSeconds, undeliveredSeconds } from './undelivered-probe';

/**
 * Groups the pending rows by what could make a relay leave them: their status, attempts, error and type. It may share a
 * statement with the count of the backlog, which it must not slow down, so it stops at `boundedRows`.
 */
export const waitingProbe: Probe = {
  reads: ['pending', 'inFlight'],
  query({ mapping, sets: { pending, inFlight } }) {
    if (!pending) return undefined;
    const wait = sql`case when _oc_is_due then ${secondsSince(sql`_oc_due_at`)} end`;
    const isLate = sql`(${wait} >= ${mapping.settings.thresholds.overdueAfter / 1000}::float8) is true`;
    const countOld = (state: 'pending' | 'inFlight'): SQL =>
      sql`count(*) filter (where ${undeliveredSeconds(state)} >= ${undeliveredAfterSeconds(mapping)})`;
    const most = sql`${mapping.settings.sampling.boundedRows}::bigint`;
    const first = ({ rows, ordered }: ReadableSet, condition: SQL): SQL =>
      sql`(select * from ${rows} where ${condition} ${ordered ? sql`order by _oc_created` : sql``} limit ${most}) _oc_first`;
    const oldClaims = inFlight
      ? sql`(select ${countOld('inFlight')} from ${first(inFlight, sql`true`)})`
      : sql`0`;
    return sql`(with _oc_groups as (
        select _oc_status as status, _oc_attempts::float8 as attempts, _oc_has_error as "hasError", left(_oc_type, 200) as type,
               _oc_is_due as "isDue", ${isLate} as "isLate", count(*), min(_oc_id) as "exampleId",
               max(${wait}) as "longestSeconds", min(${wait}) as "shortestSeconds",
               max(_oc_created) as _oc_newest, ${countOld('pending')} as _oc_old
          from ${first(pending, isUnscheduled('pending'))} group by 1, 2, 3, 4, 5, 6)
      select ${jsonObject({
        groups: jsonRows(sql`
          select status, attempts, "hasError", type, "isDue", "isLate", count, "exampleId", "longestSeconds", "shortestSeconds"
            from _oc_groups order by "longestSeconds" desc nulls last limit ${sql.raw(String(mostWaitingGroups))}`),
        lateUntil: sql`select (max(_oc_newest) filter (where "isLate"))::text from _oc_groups`,
        oldCount: sql`select coalesce(sum(_oc_old), 0) + ${oldClaims} from _oc_groups`,
        isWhole: sql`select coalesce(sum(count), 0) < ${most} and count(*) <= ${sql.raw(String(mostWaitingGroups))}
          and ${oldClaims} < ${most} from _oc_groups`,
      })})`;
  },
};

const newestRows = 2000;

/** What the relay has taken lately, from the delivered rows among those with the highest keys. */
export const takenProbe: Probe = {
  reads: [],
  query({ mapping: { states } }) {
    const { sent } = states;
    const createdAt = sent?.columns.createdAt;
    if (!sent || !createdAt || !states.pending) return undefined;
    const { table, predicate, columns } = sent;
    const order = table.keyIsUnique
      ? sql`order by ${commaList(keyOf(table).map((column) => sql`${column.sql} desc`))}`
      : sql``;
    return sql`(select ${jsonObject({
      newestSeconds: secondsSince(sql`max(_oc_created_at) filter (where _oc_created_at <= now())`),
      mostAttempts: sql`max(_oc_attempts)`,
      types: sql`coalesce(json_agg(distinct _oc_type) filter (where _oc_type is not null), '[]')`,
    })} from (
        select ${predicate} as _oc_is_sent, ${createdAt.toInstant()} as _oc_created_at,
               ${columns.attempts ?? sql`null::int`} as _oc_attempts, left(${asText(columns.type)}, 200) as _oc_type
          from ${table.sql} ${order} limit ${sql.raw(String(newestRows))}) _oc_newest
      where _oc_is_sent)`;
  },
};
