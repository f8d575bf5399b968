import { type SQL, sql } from 'drizzle-orm';
import { idOf, keyColumns, keyValues } from '@/outbox/postgres/keys';
import { type Mapping, scopesIn } from '@/outbox/postgres/mapping';
import { allOf, anyOf, asText, commaList, isNotTrue } from '@/outbox/postgres/sql';
import { isMisdated } from '@/outbox/postgres/time';
import { jsonObject, jsonRows, type Probe } from './probe';
import { secondsAgo, secondsSince } from './row-sets';

/** A row in none of the states. One that is new may only be passing from one to the next. */
function isInNoState(mapping: Mapping): SQL {
  const { main, states, settings } = mapping;
  const scopes = scopesIn(mapping, main.table);
  // A WAL relay has been handed every committed row, marked or not.
  if (!states.pending || scopes.length === 0 || settings.relay.reads === 'wal') return sql`false`;
  const createdAt = main.columns.createdAt?.toInstant();
  const lately = secondsAgo(sql`${settings.thresholds.stoppedAfter / 1000}::float8`);
  return allOf(
    main.predicate,
    isNotTrue(anyOf(...scopes.map(({ predicate }) => predicate))),
    createdAt && isNotTrue(sql`${createdAt} between ${lately} and now()`),
  );
}

/** By the time that gives a row's age. That is its finish time only once it is sent, since some relays keep 0 there until then. */
function hasWrongTime({ main, states: { sent } }: Mapping): SQL {
  const { createdAt, finishedAt } = main.columns;
  const byCreation = createdAt ? isMisdated(createdAt) : sql`false`;
  if (!finishedAt || sent?.table.oid !== main.table.oid) return allOf(main.predicate, byCreation);
  const isFinished = allOf(sql`${finishedAt.stored} is not null`, sent.predicate);
  return allOf(
    main.predicate,
    sql`case when ${isFinished} then ${isMisdated(finishedAt)} else ${byCreation} end`,
  );
}

/**
 * No index finds rows that are in no state, or that have a wrong time in any state. So each run reads the next stretch
 * of the table by key. Where more follows, it also looks at the newest rows, which would otherwise wait longest.
 */
export const walkProbe: Probe = {
  reads: [],
  boundsItself: true,
  query({ mapping, watched: { walkAfter }, bound }) {
    const { table, columns } = mapping.main;
    const { boundedRows } = mapping.settings.sampling;
    const size = bound === undefined ? boundedRows : Math.ceil(bound / 20);
    const id = table.key.length > 0 ? idOf(table) : sql`null::text`;
    const after =
      walkAfter === null || !table.keyIsUnique
        ? sql`true`
        : sql`(${keyColumns(table)}) > (${keyValues(table, walkAfter)})`;
    const stretch = sql`from ${table.sql} where ${after} ${table.keyIsUnique ? sql`order by ${keyColumns(table)}` : sql``}`;
    const hasMore = sql`exists (select ${stretch} offset ${size}::bigint)`;
    const newest = sql`from ${table.sql} order by ${commaList(table.key.map((column) => sql`${column.sql} desc`))}`;
    const newestRows = Math.ceil(size / 10);
    const inNewest = sql`exists (select from (select ${isInNoState(mapping)} as _oc_in_no_state ${newest} limit ${newestRows}::bigint) _oc_newest where _oc_in_no_state)`;
    const { createdAt, finishedAt, status } = columns;
    return sql`(with _oc_found as materialized (
        select * from (
          select ${id} as _oc_id, ${isInNoState(mapping)} as _oc_in_no_state, ${hasWrongTime(mapping)} as _oc_misdated,
                 left(${asText(status)}, 100) as _oc_status, ${createdAt?.toInstant() ?? sql`null::timestamptz`} as _oc_created_at,
                 ${finishedAt ? sql`${finishedAt.stored} is not null` : sql`null::boolean`} as _oc_is_finished
            ${stretch} limit ${size}::bigint) _oc_stretch
         where _oc_in_no_state or _oc_misdated),
      _oc_extent as materialized (select ${hasMore} as _oc_has_more)
      select ${jsonObject({
        inNoState: jsonRows(sql`
          select _oc_status as status, _oc_is_finished as "isFinished", count(*), min(_oc_id) as "exampleId",
                 max(${secondsSince(sql`_oc_created_at`)}) as "oldestSeconds"
            from _oc_found where _oc_in_no_state group by 1, 2 order by count(*) desc, 1, 2 limit 20`),
        misdated: sql`select count(*) from _oc_found where _oc_misdated`,
        misdatedId: sql`select min(_oc_id) from _oc_found where _oc_misdated`,
        hasMore: sql`_oc_has_more`,
        ...(table.keyIsUnique && {
          lastId: sql`case when _oc_has_more then (select ${id} as _oc_id ${stretch} offset ${size - 1}::bigint limit 1) end`,
          skipTo: sql`case when _oc_has_more and ${inNewest} then (select ${id} as _oc_id ${newest} offset ${newestRows}::bigint limit 1) end`,
        }),
      })} from _oc_extent)`;
  },
};
