import { type SQL, sql } from 'drizzle-orm';
import { ageBounds } from '@/outbox/health-answers';
import { commaList } from '@/outbox/postgres/sql';
import { jsonObject, jsonRows, type Probe, type ProbeInput, type ReadableSet } from './probe';
import { secondsBetween, secondsSince } from './row-sets';

const countOf = (set: ReadableSet | undefined, condition = sql`true`): SQL | undefined =>
  set && sql`select count(*) from ${set.rows} where ${condition}`;

export const backlogProbe: Probe = {
  reads: ['pending', 'inFlight'],
  query: ({ sets: { pending, inFlight } }) =>
    pending &&
    jsonObject({
      pending: countOf(pending),
      inFlight: countOf(inFlight),
      scheduled: pending.scope.columns.dueAt && countOf(pending, sql`_oc_is_scheduled`),
    }),
};

export const deadProbe: Probe = {
  reads: ['dead'],
  query: ({ sets: { dead } }) => dead && jsonObject({ count: countOf(dead) }),
};

export const arrivalsProbe: Probe = {
  reads: ['arrived'],
  query: ({ sets: { arrived } }) => arrived && jsonObject({ count: countOf(arrived) }),
};

export const deliveriesProbe: Probe = {
  reads: ['delivered'],
  query: ({ sets: { delivered } }) =>
    delivered &&
    sql`(select ${jsonObject({
      count: sql`count(*)`,
      secondsSinceLast: secondsSince(sql`max(_oc_finished_at)`),
      latencies: sql`percentile_disc(array[0.5, 0.95, 0.99]) within group
        (order by ${secondsBetween(sql`_oc_created_at`, sql`_oc_finished_at`)})`,
    })} from ${delivered.rows})`,
};

const mostTypes = 12;

function backlogRows({ sets: { pending, inFlight } }: ProbeInput): SQL | undefined {
  if (!pending) return undefined;
  const columns = sql`_oc_type, _oc_created_at`;
  return sql`select ${columns} from ${pending.rows} where _oc_is_scheduled is not true
    ${inFlight ? sql`union all select ${columns} from ${inFlight.rows}` : sql``}`;
}

export const breakdownProbe: Probe = {
  reads: ['pending', 'inFlight'],
  query(input) {
    const rows = backlogRows(input);
    const bounds = sql`array[${commaList(ageBounds.map((bound) => sql.raw(String(bound))))}]::float8[]`;
    return (
      rows &&
      sql`(with _oc_groups as (
          select left(_oc_type, 200) as type, width_bucket(${secondsSince(sql`_oc_created_at`)}, ${bounds}) as bar, count(*)
            from (${rows}) _oc_backlog group by 1, 2)
        select ${jsonObject({
          total: sql`select coalesce(sum(count), 0) from _oc_groups`,
          types: jsonRows(
            sql`select type, sum(count) as count from _oc_groups group by 1 order by 2 desc, 1 limit ${mostTypes}::int`,
          ),
          ages: jsonRows(sql`select bar, sum(count) as count from _oc_groups group by 1`),
        })})`
    );
  },
};
