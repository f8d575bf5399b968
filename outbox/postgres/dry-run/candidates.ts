import { type SQL, sql } from 'drizzle-orm';
import type { Candidate } from '@/outbox/changes';
import type { ResolvedSelection } from '@/outbox/postgres/changes/selection';
import type { Transaction } from '@/outbox/postgres/connection';
import { idOf, keyColumns } from '@/outbox/postgres/keys';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import { errorTextOf } from '@/outbox/postgres/messages/error-text';
import { allOf, asText, commaList } from '@/outbox/postgres/sql';
import { isoText, timeText } from '@/outbox/postgres/time';
import { exclusionOf } from './conditions';
import { storedBytes, toastChunkBytes } from './sizes';

const longestLabel = 200;

export function aggregateOf({ columns: { aggregate, aggregateType } }: Scope): SQL {
  return aggregate && aggregateType
    ? sql`coalesce(${aggregateType}::text, '') || ' ' || ${aggregate}::text`
    : asText(aggregate);
}

export function typeLabel({ columns }: Pick<Scope, 'columns'>): SQL {
  return sql`left(${asText(columns.type)}, ${sql.raw(String(longestLabel))})`;
}

/** A `Candidate`'s place, as JSON. It has the values that `readCandidates` sorts by. */
export function placeOf({ table, columns: { messageId, sequence, createdAt } }: Scope): SQL {
  // The text of an instant has its zone's offset, and so does not sort.
  const sortable = (value: SQL): SQL => sql`case when pg_typeof(${value}) = 'timestamptz'::regtype
    then ${isoText(sql`${asText(value)}::timestamptz`)} else ${asText(value)} end`;
  const order = [
    ...(sequence ? [sortable(sequence)] : []),
    ...(createdAt ? [timeText(createdAt)] : []),
    ...table.key.map((column) => sortable(column.sql)),
  ];
  return sql`json_build_object('messageId', ${asText(messageId)}, 'order', array[${commaList(order)}])`;
}

/** The rows that meet a condition, in an order that keeps each aggregate's own. */
export async function* readCandidates(
  transaction: Transaction,
  {
    scope,
    condition,
    exclusions,
    version,
    isMisdated,
    content,
    messageId,
    withPlaces,
    state: ownState,
  }: ResolvedSelection,
): AsyncIterable<Candidate[]> {
  const { table, columns, state } = scope;
  const error = state === 'dead' || state === 'retrying' ? errorTextOf(scope) : sql`null::text`;
  const values = {
    id: idOf(table),
    version,
    type: typeLabel(scope),
    aggregate: aggregateOf(scope),
    createdAt: timeText(columns.createdAt),
    isMisdated: sql`${isMisdated} is true`,
    error,
    bytes: storedBytes(table),
    leftOut: exclusionOf(exclusions),
    place: withPlaces ? placeOf(scope) : sql`null::json`,
    messageId: messageId ?? sql`null::text`,
    state: ownState ?? sql`null::text`,
    content: content
      ? sql`case when ${exclusionOf(exclusions)} is null then ${content} end`
      : sql`null::json`,
  };
  const order = [columns.sequence, columns.createdAt?.stored, keyColumns(table)].filter(
    (part) => part !== undefined,
  );
  // Prefixed, or ORDER BY would take our text for the owner's column of the same name.
  const selected = commaList(
    Object.entries(values).map(([name, value]) => sql`${value} as ${sql.raw(`"_oc_${name}"`)}`),
  );
  const query = sql`select ${selected} from ${table.sql} where ${allOf(scope.predicate, condition)} order by ${commaList(order)}`;
  type Selected = { [Name in keyof typeof values as `_oc_${Name}`]: Candidate[Name] };
  for await (const page of transaction.pages<Selected>(query, content ? 50 : 2500)) {
    yield page.map((row) => ({
      id: row._oc_id,
      version: row._oc_version,
      type: row._oc_type,
      aggregate: row._oc_aggregate,
      createdAt: row._oc_createdAt,
      isMisdated: row._oc_isMisdated,
      error: row._oc_error,
      bytes: row._oc_bytes,
      largeValueBytes: Math.max(row._oc_bytes - toastChunkBytes, 0),
      leftOut: row._oc_leftOut,
      place: row._oc_place ?? undefined,
      messageId: row._oc_messageId ?? undefined,
      state: ownState && row._oc_state,
      content: row._oc_content ?? undefined,
    }));
  }
}

export async function readOvertaken(
  transaction: Transaction,
  { states: { sent } }: Mapping,
  { scope, condition }: ResolvedSelection,
  onId: (id: string) => void,
): Promise<boolean> {
  if (!sent?.columns.aggregate || !scope.columns.aggregate) return false;
  const bySequence = sent.columns.sequence && scope.columns.sequence;
  const [ownOrder, sentOrder] = [scope, sent].map(({ columns }) =>
    bySequence ? columns.sequence : columns.createdAt?.toInstant(),
  );
  if (!ownOrder || !sentOrder) return false;
  const typed = sent.columns.aggregateType && scope.columns.aggregateType;
  const [ownType, sentType] = [scope, sent].map(({ columns }) => asText(typed && columns.aggregateType));
  // The search can read the whole table, and should take no more than one of the source's processors.
  await transaction.rows(sql`select set_config('max_parallel_workers_per_gather', '0', true)`);
  // A join, so that the server hashes the selected aggregates. With `exists` it hashes all sent rows, on disk.
  const query = sql`
    with _oc_selected as (
      select ${idOf(scope.table)} as _oc_id, ${scope.columns.aggregate} as _oc_aggregate, ${ownType} as _oc_type, ${ownOrder} as _oc_order
      from ${scope.table.sql} where ${allOf(scope.predicate, condition)})
    select _oc_id from _oc_selected
    join (select distinct on (1, 2) _oc_aggregate, ${sentType} as _oc_sent_type, ${sentOrder} as _oc_newest
          from ${sent.table.sql} join (select _oc_aggregate from _oc_selected group by 1) _oc_aggregates on ${sent.columns.aggregate} = _oc_aggregate
          where ${sent.predicate} order by 1, 2, 3 desc nulls last) _oc_sent using (_oc_aggregate)
    where _oc_sent_type is not distinct from _oc_type and _oc_newest > _oc_order`;
  await transaction.convertTexts(query, ([id]: [string]) => onId(id));
  return true;
}
