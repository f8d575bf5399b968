import { and, eq, inArray } from 'drizzle-orm';
import { kindTraits } from '@/contract/kinds';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { ofOperation } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { batches, operationRows, operations } from '@/db/schema/operations';
import { hasPartition } from './stored-partitions';

/** For a dry run that has frozen archived rows, which may have no partition to go back to. */
export async function missingPartitionWarnings(
  { store }: Context,
  source: Source,
  operation: StoredOperation,
): Promise<PreviewWarning[]> {
  if (!kindTraits[operation.kind].returnsRows && !operation.selection.archived) return [];
  const origins = store
    .select({ id: batches.operationId })
    .from(operationRows)
    .innerJoin(batches, eq(batches.id, operationRows.originBatchId))
    .where(ofOperation(operation));
  const purges = await store
    .select({ sweep: operations.sweep, changeSummary: operations.changeSummary })
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, source.id),
        hasPartition({ status: 'dropped' }),
        inArray(operations.id, origins),
      ),
    );
  const statements = new Set<string>();
  for (const { sweep, changeSummary } of purges) {
    if (!changeSummary) continue;
    const dropped = (sweep?.partitions ?? []).filter(
      ({ status, rows }) => status === 'dropped' && rows !== 0,
    );
    for (const { createSql } of await source.outbox.partitions.missing(changeSummary, dropped))
      statements.add(createSql);
  }
  if (statements.size === 0) return [];
  const sql = [...statements].join('\n');
  const message = `A purge of these rows dropped ${countOf(statements.size, 'partition')}. A row that has no partition to go to is skipped, so first have the table's owner run: ${sql}`;
  return [{ code: 'missing-partitions', count: statements.size, message, sql }];
}
