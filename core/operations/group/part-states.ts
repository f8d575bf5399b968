import { sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import { batches, operations } from '@/db/schema/operations';
import { isIncluded, partsOf } from './parts';

const {
  id,
  sourceId,
  source,
  status,
  statusReason,
  failing,
  stop,
  needsRunner,
  selected,
  applied,
  skipped,
  unknown,
} = operationColumns;
const columns = {
  id,
  sourceId,
  source,
  status,
  statusReason,
  failing,
  stop,
  needsRunner,
  selected,
  applied,
  skipped,
  unknown,
};

/** The little that a parent's runner needs of each part, since it reads them all several times a second. */
export type PartState = Pick<StoredOperation, keyof typeof columns> & {
  isIncluded: boolean;
  unconfirmedRows: number;
};

export function readPartStates({ store }: Context, parent: { id: string }): Promise<PartState[]> {
  return store
    .select({
      ...columns,
      isIncluded: sql<boolean>`${isIncluded}`,
      unconfirmedRows: sql<number>`coalesce(${batches.rowCount}, 0)`,
    })
    .from(operations)
    .leftJoin(batches, sql`${batches.operationId} = ${id} and ${batches.status} = 'unconfirmed'`)
    .where(partsOf(parent))
    .orderBy(operations.number);
}
