import { and, eq, gt, type SQL, sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { textArray } from '@/db/columns';
import { operationRows, type RowStatus } from '@/db/schema/operations';
import type { StoredOperation } from './stored-operation';

export type FrozenRow = typeof operationRows.$inferSelect;
export type NewFrozenRow = Pick<FrozenRow, 'id' | 'version' | 'aggregate' | 'bytes' | 'originBatchId'>;

export interface RowMark {
  position: number;
  skipReason?: string;
  newId?: string;
}

function ofOperation({ number }: Pick<StoredOperation, 'number'>): SQL {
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

export async function lastPosition({ store }: Context, operation: StoredOperation): Promise<number> {
  const [last] = await store
    .select({ position: sql<number | null>`max(${operationRows.position})` })
    .from(operationRows)
    .where(ofOperation(operation));
  return last?.position ?? 0;
}

/**
 * The rows in the `size` positions after `after`. Positions have no gaps, and a closed range keeps the read short
 * whatever the planner believes of rows that were inserted a moment ago.
 */
export function readFrozenRows(
  { store }: Context,
  operation: StoredOperation,
  after: number,
  size: number,
): Promise<FrozenRow[]> {
  const { position } = operationRows;
  return store
    .select()
    .from(operationRows)
    .where(and(ofOperation(operation), gt(position, after), sql`${position} <= ${after + size}`))
    .orderBy(position);
}

/** The ids that the applied rows at these positions have now. A lookup for each leaves the planner no scan to prefer. */
export async function readAppliedIds(
  { store }: Context,
  { number }: StoredOperation,
  positions: number[],
): Promise<string[]> {
  const rows = await store.execute<{ id: string | null }>(sql`
    select (select coalesce(new_id, id) from ${operationRows}
             where operation_number = ${number} and position = wanted and status = 'applied') as id
    from unnest(${sql.param(positions)}::int[]) wanted`);
  return rows.map(({ id }) => id).filter((id) => id !== null);
}

/** Writes the outcome of rows that are still waiting for one. */
export async function markRows(
  { store }: Context,
  { number }: StoredOperation,
  status: RowStatus,
  marks: RowMark[],
): Promise<void> {
  if (marks.length === 0) return;
  const positions = marks.map(({ position }) => position);
  // A range with lookups leaves the planner no join to get wrong.
  const first = Math.min(...positions);
  const last = Math.max(...positions);
  const byPosition = (value: (mark: RowMark) => string | undefined): SQL => {
    const values = Object.fromEntries(
      marks.flatMap((mark) => (value(mark) === undefined ? [] : [[mark.position, value(mark)]])),
    );
    return sql`(select ${JSON.stringify(values)}::text::jsonb) ->> position::text`;
  };
  await store.execute(sql`
    update ${operationRows} set status = ${status}, skip_reason = ${byPosition((mark) => mark.skipReason)}, new_id = ${byPosition((mark) => mark.newId)}
    where operation_number = ${number} and position between ${first} and ${last} and status = 'waiting'
      and (position in (select unnest(${sql.param(positions)}::int[]))) is true`);
}
