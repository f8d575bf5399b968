import { and, desc, eq, gt, or, sql } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { eventBetween, mayLoseCommits, reloadsRows, type SourceEvent } from '@/contract/incarnation';
import { kindTraits } from '@/contract/kinds';
import type { Context } from '@/core/context';
import { atPositions } from '@/core/operations/frozen-rows';
import { giveRowsBack } from '@/core/operations/outcomes/take-rows';
import { countOutcomes } from '@/core/operations/outcomes/tally-outcomes';
import { type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import { batches, operationRows, operations } from '@/db/schema/operations';
import { type BatchRecord, readRecord } from './batch-records';
import { askSource } from './settle-batch';

export interface Correction {
  batchId: number;
  status: 'rolledBack' | 'unknown';
  /** A sweep's window has many rows, of which none is frozen or waits for the relay. So its record need not be read again. */
  isWindow: boolean;
}

/** After a dump and reload, rows that an undo put back look as if the change had been lost. */
async function wasUndone(
  { store }: Context,
  { id, sourceId, number, kind }: StoredOperation,
): Promise<boolean> {
  const undone = sql`${operations.selection} ->> 'operation'`;
  const takesAnyPurge = sql`(${operations.kind} = 'restore' and ${undone} is null or ${operations.selection} @> '{"archived": true}')`;
  const isLater = and(eq(operations.sourceId, sourceId), gt(operations.number, number));
  const mayTakeIt = kindTraits[kind].archives ? and(isLater, takesAnyPurge) : undefined;
  const undoesIt = and(or(sql`${undone} = ${id}`, mayTakeIt), gt(operations.applied, 0));
  return (await store.$count(operations, undoesIt)) > 0;
}

/** Such a batch can be judged only by its rows' values, which later work may have put back. */
function hasSurvivedReload({ incarnation }: StoredOperation, { transaction }: BatchRecord): boolean {
  return !!incarnation && !!transaction && reloadsRows(eventBetween(transaction.incarnation, incarnation));
}

/**
 * The last day's confirmed batches that the source no longer has, or no longer shows. A database loses only the end of
 * its history, so the check goes from the newest batch back, and stops at the first that is still there.
 */
export async function findCorrections(
  context: Context,
  operation: StoredOperation,
  event: SourceEvent,
): Promise<Correction[]> {
  const recent = await context.store
    .select({ id: batches.id })
    .from(batches)
    .where(
      and(
        eq(batches.operationId, operation.id),
        eq(batches.status, 'applied'),
        gt(batches.createdAt, new Date(context.now().getTime() - day)),
      ),
    )
    .orderBy(desc(batches.id));
  const isUndone = await wasUndone(context, operation);
  const doubtful: Omit<Correction, 'status'>[] = [];
  let lost = 0;
  for (const { id } of recent) {
    const record = await readRecord(context, id);
    if (!record) break;
    const wasReloaded = hasSurvivedReload(operation, record);
    if (wasReloaded && !mayLoseCommits(event)) break;
    const settlement = await askSource(context, operation, id, record);
    // A restart keeps what the server had confirmed, so there only evidence of a loss counts.
    if (settlement === 'applied' || (settlement === 'unknown' && !mayLoseCommits(event))) break;
    doubtful.push({ batchId: id, isWindow: record.cursor !== undefined });
    const lossIsCertain = !isUndone || !(wasReloaded || reloadsRows(event));
    if (settlement === 'notCommitted' && lossIsCertain) lost = doubtful.length;
  }
  return doubtful.map((batch, index) => ({ ...batch, status: index < lost ? 'rolledBack' : 'unknown' }));
}

/** Call it with the operation locked. Returns how many rows got each status. */
export async function correctBatches(
  context: Context,
  operation: StoredOperation,
  corrections: Correction[],
): Promise<Record<Correction['status'], number>> {
  const moved = { rolledBack: 0, unknown: 0 };
  for (const { batchId, status, isWindow } of corrections) {
    const [batch] = await context.store
      .update(batches)
      .set({ status })
      .where(eq(batches.id, batchId))
      .returning({ rowCount: batches.rowCount });
    moved[status] += batch?.rowCount ?? 0;
    const record = isWindow ? undefined : await readRecord(context, batchId);
    if (!record) continue;
    await context.store
      .update(operationRows)
      .set({ status, outcome: null, outcomeDetail: null })
      .where(atPositions(operation, record.positions));
    if (status === 'rolledBack') await giveRowsBack(context, operation, record.rows);
  }
  const rows = moved.rolledBack + moved.unknown;
  if (rows === 0) return moved;
  await updateOperation(context, operation, {
    applied: operation.applied - rows,
    skipped: operation.skipped + moved.rolledBack,
    rolledBack: operation.rolledBack + moved.rolledBack,
    unknown: operation.unknown + moved.unknown,
    acknowledgedAt: null,
    ...(kindTraits[operation.kind].followsDelivery &&
      !operation.receiptIsLive && {
        ...(await countOutcomes(context, operation)),
        totals: null,
        followAt: context.now(),
      }),
  });
  return moved;
}
