import { type SQL, sql } from 'drizzle-orm';
import { idOf, keyColumns, keyValues } from '@/outbox/postgres/keys';
import { type Mapping, type Scope, scopesIn } from '@/outbox/postgres/mapping';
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

const idText = ({ table }: Scope): SQL => (table.key.length > 0 ? idOf(table) : sql`null::text`);

/** The next `size` rows by key, and the fields of the answer that say where the walk goes on. */
function stretchOf(
  mapping: Mapping,
  afterId: string | null,
  size: number,
): { rows: SQL; extent: Record<string, SQL> } {
  const { table } = mapping.main;
  const after =
    afterId === null || !table.keyIsUnique
      ? sql`true`
      : sql`(${keyColumns(table)}) > (${keyValues(table, afterId)})`;
  const rest = sql`from ${table.sql} where ${after} ${table.keyIsUnique ? sql`order by ${keyColumns(table)}` : sql``}`;
  const rows = sql`${rest} limit ${size}::bigint`;
  const hasMore = sql`exists (select ${rest} offset ${size}::bigint)`;
  const extent = { hasMore, isWhole: afterId === null ? sql`not ${hasMore}` : sql`false` };
  if (!table.keyIsUnique) return { rows, extent };

  const newest = sql`from ${table.sql} order by ${commaList(table.key.map((column) => sql`${column.sql} desc`))}`;
  const newestRows = Math.ceil(size / 10);
  const inNewest = sql`exists (
    select from (select ${isInNoState(mapping)} as _oc_in_no_state ${newest} limit ${newestRows}::bigint) _oc_newest where _oc_in_no_state)`;
  const idAt = (from: SQL, offset: number): SQL =>
    sql`(select ${idOf(table)} as _oc_id ${from} offset ${offset}::bigint limit 1)`;
  const lastId = sql`case when ${hasMore} then ${idAt(rest, size - 1)} end`;
  return {
    rows,
    extent: {
      ...extent,
      lastId,
      skipTo: sql`case when ${inNewest} and ${hasMore} then ${idAt(newest, newestRows)} end`,
    },
  };
}

/**
 * No index finds rows that are in no state, or that have a wrong time in any state. A small table is scanned. Of a large
 * or slow one, each run reads the next stretch by key, and looks at the newest rows, which would otherwise wait longest.
 */
export const walkProbe: Probe = {
  reads: [],
  boundsItself: true,
  query({ mapping, watched: { walkAfter }, bound, isLarge }) {
    const { main, settings } = mapping;
    const { createdAt, finishedAt, status } = main.columns;
    const size = bound === undefined ? settings.sampling.boundedRows : Math.ceil(bound / 20);
    const { rows, extent } =
      isLarge || bound !== undefined
        ? stretchOf(mapping, walkAfter, size)
        : { rows: sql`from ${main.table.sql}`, extent: { hasMore: sql`false`, isWhole: sql`true` } };
    return sql`(with _oc_found as materialized (
        select * from (
          select ${idText(main)} as _oc_id, ${isInNoState(mapping)} as _oc_in_no_state, ${hasWrongTime(mapping)} as _oc_misdated,
                 left(${asText(status)}, 100) as _oc_status, ${createdAt?.toInstant() ?? sql`null::timestamptz`} as _oc_created_at,
                 ${finishedAt ? sql`${finishedAt.stored} is not null` : sql`null::boolean`} as _oc_is_finished
            ${rows}) _oc_stretch
         where _oc_in_no_state or _oc_misdated)
      select ${jsonObject({
        inNoState: jsonRows(sql`
          select _oc_status as status, _oc_is_finished as "isFinished", count(*), min(_oc_id) as "exampleId",
                 max(${secondsSince(sql`_oc_created_at`)}) as "oldestSeconds"
            from _oc_found where _oc_in_no_state group by 1, 2 order by count(*) desc, 1, 2 limit 20`),
        misdated: sql`select count(*) from _oc_found where _oc_misdated`,
        misdatedId: sql`select min(_oc_id) from _oc_found where _oc_misdated`,
        ...extent,
      })})`;
  },
};
