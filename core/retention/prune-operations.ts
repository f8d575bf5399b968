import { and, eq, inArray, isNotNull, isNull, lt, notInArray } from 'drizzle-orm';
import { kindsThat } from '@/contract/kinds';
import { type Context, inTransaction } from '@/core/context';
import { deleteFrozenRows } from '@/core/operations/frozen-rows';
import { sumStoredRows } from '@/core/operations/receipt/sum-outcomes';
import { auditOperation, lockOperation, updateOperation } from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import type { Source } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';

const mostAtOnce = 100;

function prune(outer: Context, id: string): Promise<void> {
  return inTransaction(outer, async (context) => {
    const operation = await lockOperation(context, id);
    const unended = await context.store
      .select({ selection: operations.selection })
      .from(operations)
      .where(inArray(operations.status, unendedStatuses));
    if (unended.some(({ selection }) => selection.operation === id || selection.receipt?.operation === id))
      return;
    const totals = operation.totals ?? (await sumStoredRows(context, operation));
    await deleteFrozenRows(context, operation);
    await updateOperation(context, operation, { totals, isPruned: true });
    await auditOperation(context, operation, {
      action: 'operation.pruned',
      detail: { rows: operation.selected },
    });
  });
}

function findPrunable(
  { store, now }: Context,
  source: Source,
  pruneAfter: number,
): Promise<{ id: string }[]> {
  return store
    .select({ id: operations.id })
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, source.id),
        eq(operations.isPruned, false),
        isNotNull(operations.startedAt),
        lt(operations.finishedAt, new Date(now().getTime() - pruneAfter)),
        eq(operations.needsRunner, false),
        isNull(operations.followAt),
        // A sweep has no frozen rows. Those of a correction link it to its original, and a live receipt has no totals.
        isNull(operations.sweep),
        notInArray(operations.kind, kindsThat('makesNewMessages')),
        eq(operations.receiptIsLive, false),
      ),
    )
    .orderBy(operations.number)
    .limit(mostAtOnce);
}

/** Deletes the frozen rows of old operations. An undo reads the batches and their before-images, which stay. */
export async function pruneOperations(context: Context, signal: AbortSignal): Promise<void> {
  for (const source of context.sources.values()) {
    const { pruneAfter } = source.settings;
    if (pruneAfter === undefined) continue;
    for (const { id } of await findPrunable(context, source, pruneAfter))
      if (!signal.aborted) await prune(context, id);
  }
}
