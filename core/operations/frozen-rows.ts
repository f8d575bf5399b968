import { and, eq, gt, type SQL, sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { textArray } from '@/db/columns';
import { operationRows, type RowStatus } from '@/db/schema/operations';
import type { StoredOperation } from './stored-operation';

export type FrozenRow = typeof operationRows.$inferSelect;
export type NewFrozenRow = Pick<FrozenRow, 'id' | 'version' | 'aggregate' | 'bytes' | 'originBatchId'>;

/** What a batch needs of a frozen row. */
export type RowToChange = NewFrozenRow & Pick<FrozenRow, 'position' | 'tableIndex' | 'status'>;

export interface RowMark {
  position: number;
  skipReason?: string;
  newId?: string;
}

export function ofOperation({ number }: Pick<StoredOperation, 'number'>): SQL {
  return eq(operationRows.operationNumber, number);
}

/** Adds rows after the position `after`. */
export async function freezeRows(
  { store }: Context,
  { number }: StoredOperation,
  after: number,
  rows: NewFrozenRow[],
): Promise<void> {
  const column = (name: keyof NewFrozenRow): SQL =>
    textArray(rows.map((row) => row[name]?.toString() ?? null));
  await store.execute(sql`
    insert into ${operationRows} (operation_number, position, id, version, aggregate, bytes, origin_batch_id)
    select ${number}, ${after} + n, id, version, aggregate, bytes::int, origin::bigint
    from unnest(${column('id')}, ${column('version')}, ${column('aggregate')}, ${column('bytes')}, ${column('originBatchId')})
      with ordinality as given (id, version, aggregate, bytes, origin, n)`);
}

export async function deleteFrozenRows(
  { store }: Context,
  operation: Pick<StoredOperation, 'number'>,
): Promise<void> {
  await store.delete(operationRows).where(ofOperation(operation));
}

export async function lastPosition(
  { store }: Context,
  operation: StoredOperation,
  condition?: SQL,
): Promise<number> {
  const [last] = await store
    .select({ position: sql<number | null>`max(${operationRows.position})` })
    .from(operationRows)
    .where(and(ofOperation(operation), condition));
  return last?.position ?? 0;
}

/**
 * The rows in the `size` positions after `after`. Positions have no gaps, and a closed range keeps the read short
 * whatever the planner believes of rows that were inserted a moment ago.
 */
export async function readFrozenRows(
  { store }: Context,
  operation: StoredOperation,
  after: number,
  size: number,
): Promise<RowToChange[]> {
  // Drizzle takes several times as long to map the rows as the driver does.
  return store.execute<RowToChange>(sql`
    select position, id, version, aggregate, bytes, origin_batch_id::float8 as "originBatchId", table_index as "tableIndex", status
    from ${operationRows} where ${ofOperation(operation)} and position > ${after} and position <= ${after + size} order by position`);
}

/** Gives a status to rows that are still waiting. */
export async function markRows(
  { store }: Context,
  operation: StoredOperation,
  status: RowStatus,
  marks: RowMark[],
): Promise<void> {
  if (marks.length === 0) return;
  const byPosition = (value: (mark: RowMark) => string | undefined): SQL => {
    const given = marks.filter((mark) => value(mark) !== undefined);
    if (given.length === 0) return sql`null`;
    const values = Object.fromEntries(given.map((mark) => [mark.position, value(mark)]));
    return sql`(select ${JSON.stringify(values)}::text::jsonb) ->> position::text`;
  };
  await store.execute(sql`
    update ${operationRows} set status = ${status}, skip_reason = ${byPosition((mark) => mark.skipReason)}, new_id = ${byPosition((mark) => mark.newId)}
    where ${atPositions(
      operation,
      marks.map(({ position }) => position),
    )} and status = 'waiting'`);
}

const pageSize = 5000;

/** All of an operation's rows, or those that meet a condition, in pages. */
export async function* pagesOfFrozenRows(
  context: Context,
  operation: StoredOperation,
  condition?: SQL,
): AsyncIterable<FrozenRow[]> {
  const { position } = operationRows;
  const last = await lastPosition(context, operation);
  for (let after = 0; after < last; after += pageSize) {
    const rows = await context.store
      .select()
      .from(operationRows)
      .where(
        and(ofOperation(operation), gt(position, after), sql`${position} <= ${after + pageSize}`, condition),
      )
      .orderBy(position);
    if (rows.length > 0) yield rows;
  }
}

/** Matches the rows at these positions. A range with lookups leaves the planner no join to get wrong. */
export function atPositions(operation: Pick<StoredOperation, 'number'>, positions: number[]): SQL {
  const { position } = operationRows;
  const first = positions.reduce((least, one) => Math.min(least, one), 2 ** 30);
  const last = positions.reduce((most, one) => Math.max(most, one), 0);
  const inRange = sql`${ofOperation(operation)} and ${position} between ${first} and ${last}`;
  if (positions.every((one, index) => one === first + index)) return inRange;
  return sql`${inRange} and (${position} in (select unnest(${sql.param(positions)}::int[]))) is true`;
}

/** A move or a copy gives a row a new id. */
export const currentIdOf = ({ id, newId }: Pick<FrozenRow, 'id' | 'newId'>): string => newId ?? id;
