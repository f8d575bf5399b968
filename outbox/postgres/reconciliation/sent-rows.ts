import { type SQL, sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import { readByIds } from '@/outbox/postgres/changes/locate-rows';
import type { Transaction } from '@/outbox/postgres/connection';
import { typeLabel } from '@/outbox/postgres/dry-run/candidates';
import { isBefore } from '@/outbox/postgres/dry-run/conditions';
import { idOf, keyColumns, keyValues } from '@/outbox/postgres/keys';
import { type Mapping, requireScope, stateOf } from '@/outbox/postgres/mapping';
import { allOf, asText, fragment } from '@/outbox/postgres/sql';
import { instantOf, timeText } from '@/outbox/postgres/time';
import type { SentRow } from '@/outbox/reconciliation';

interface SentRange {
  from: string | null;
  after: Pick<SentRow, 'sentAt' | 'id'> | null;
  before: string;
}

/** The next rows in the order in which they were sent. */
export async function readSentRows(
  transaction: Transaction,
  mapping: Mapping,
  { from, after, before }: SentRange,
  expects: string | undefined,
  limit: number,
): Promise<SentRow[]> {
  const scope = requireScope(mapping, 'sent');
  const { table, columns } = scope;
  const time = columns.finishedAt;
  if (!time)
    throw new ConsoleError(
      'not-supported',
      'Comparing with an inbox needs `columns.finishedAt`, to know which rows were sent since the last reading.',
    );
  const since = (instant: string): SQL => sql`${time.stored} >= ${time.fromInstant(instantOf(instant))}`;
  // The first comparison alone fits an index on the time.
  const isAfter =
    after &&
    allOf(
      since(after.sentAt),
      sql`(${time.toInstant()}, ${keyColumns(table)}) > (${instantOf(after.sentAt)}, ${keyValues(table, after.id)})`,
    );
  const isFrom = from === null ? undefined : since(from);
  const rows = await transaction.rows<{ _oc_row: SentRow }>(sql`
    select json_build_object('id', ${idOf(table)}, 'messageId', ${asText(columns.messageId ?? idOf(table))}, 'type', ${typeLabel(scope)},
      'createdAt', ${timeText(columns.createdAt)}, 'sentAt', ${timeText(time)},
      'isExpected', ${fragment(expects ?? 'true')} is true) as _oc_row
    from ${table.sql} where ${allOf(scope.predicate, isBefore(time, before), isFrom, isAfter ?? undefined)}
    order by ${time.stored}, ${keyColumns(table)} limit ${limit}`);
  return rows.map((row) => row._oc_row);
}

/** Those of these rows that someone may still mean to deliver: they exist, and are not discarded. */
export async function readStillWanted(
  transaction: Transaction,
  mapping: Mapping,
  ids: string[],
): Promise<Set<string>> {
  const { table } = requireScope(mapping, 'sent');
  const states = await readByIds<string | null>(transaction, table, ids, stateOf(mapping, table));
  return new Set([...states].filter(([, state]) => state !== 'discarded').map(([id]) => id));
}

export async function readUnexpected(
  transaction: Transaction,
  { states, main }: Mapping,
  expects: string,
  ids: string[],
): Promise<Set<string>> {
  const expected = await readByIds<boolean>(
    transaction,
    (states.sent ?? main).table,
    ids,
    sql`${fragment(expects)} is true`,
  );
  return new Set(ids.filter((id) => expected.get(id) === false));
}
