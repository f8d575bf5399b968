import { sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { operationColumns, type StoredOperation } from '@/core/operations/stored-operation';
import { batches, operations } from '@/db/schema/operations';
import { isIncluded, partsOf } from './parts';

const columns = {
  id: operationColumns.id,
  sourceId: operationColumns.sourceId,
  source: operationColumns.source,
  status: operationColumns.status,
  statusReason: operationColumns.statusReason,
  failing: operationColumns.failing,
  stop: operationColumns.stop,
  needsRunner: operationColumns.needsRunner,
  selected: operationColumns.selected,
  applied: operationColumns.applied,
  skipped: operationColumns.skipped,
  unknown: operationColumns.unknown,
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
    .leftJoin(batches, sql`${batches.operationId} = ${operations.id} and ${batches.status} = 'unconfirmed'`)
    .where(partsOf(parent))
    .orderBy(operations.number);
}
