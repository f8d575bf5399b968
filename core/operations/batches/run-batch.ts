import { isDeepStrictEqual } from 'node:util';
import { type Chunk, insertChunk, writeChunk } from '@/core/archive/chunks';
import { dropObject } from '@/core/archive/objects';
import { type Context, inTransaction } from '@/core/context';
import { holdLease } from '@/core/leases';
import { markRows, type RowMark } from '@/core/operations/frozen-rows';
import {
  auditOperation,
  doneCount,
  lockProgress,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { lockHolds, type StoredHold } from '@/core/retention/holds';
import { batches } from '@/db/schema/operations';
import { beginBatch } from '@/outbox/postgres/changes/batch-transaction';
import type { BeforeImage } from '@/outbox/postgres/changes/steps';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Source } from '@/outbox/source';
import { type BatchRecord, findUnconfirmedBatch, packRecord } from './batch-records';
import { closeBatch } from './settle-batch';

/** An operation as the runner read it before a batch. The batch counts only if all of this still holds. */
export interface Turn {
  operation: StoredOperation & { footprint: NonNullable<StoredOperation['footprint']> };
  source: Source;
  holds: StoredHold[];
}

export interface BatchOutcome {
  record: BatchRecord;
  beforeImages: BeforeImage[];
  skipped: RowMark[];
}

/** The batch was worked out from a state that has since changed, and is rolled back. */
export class StaleTurn extends Error {}

export const leaseOf = (operationId: string): string => `operation ${operationId}`;

/** Runs `work` in a store transaction, unless someone has paused, ended or advanced the operation since the turn began. */
export function inTurn<T>(
  outer: Context,
  { operation, holds }: Turn,
  work: (context: Context, current: StoredOperation) => Promise<T>,
): Promise<T> {
  return inTransaction(outer, async (context) => {
    const current = await lockProgress(context, operation);
    const stands =
      current.status === 'running' &&
      doneCount(current) === doneCount(operation) &&
      current.sweep?.cursor === operation.sweep?.cursor &&
      (await holdLease(context, leaseOf(operation.id))) &&
      !(await findUnconfirmedBatch(context, operation)) &&
      (operation.kind !== 'purge' || isDeepStrictEqual(await lockHolds(context, operation.source), holds));
    if (!stands) throw new StaleTurn();
    return work(context, current);
  });
}

/** That a row is skipped is true whether or not the rest of its batch commits. */
export async function recordSkipped(
  context: Context,
  current: StoredOperation,
  skipped: RowMark[],
): Promise<void> {
  if (skipped.length === 0) return;
  await markRows(context, current, 'skipped', skipped);
  await updateOperation(context, current, { skipped: current.skipped + skipped.length });
  await auditOperation(context, current, { action: 'batch.skipped', detail: { rows: skipped.length } });
}

async function insertBatch(
  context: Context,
  { id }: StoredOperation,
  rowCount: number,
  record: Buffer,
  chunk?: Chunk,
): Promise<number | undefined> {
  const values = {
    operationId: id,
    status: 'unconfirmed' as const,
    rowCount,
    record,
    createdAt: context.now(),
  };
  const [batch] = await context.store.insert(batches).values(values).returning({ id: batches.id });
  if (batch && chunk) await insertChunk(context, batch.id, chunk);
  return batch?.id;
}

/** Returns the id of the unconfirmed batch, if any row was changed. */
async function recordBatch(
  outer: Context,
  turn: Turn,
  { record, beforeImages, skipped }: BatchOutcome,
): Promise<number | undefined> {
  const [packed, chunk] = await Promise.all([
    packRecord(record),
    beforeImages.length > 0 ? writeChunk(outer, turn.operation, beforeImages) : undefined,
  ]);
  try {
    return await inTurn(outer, turn, async (context, current) => {
      const { rows, cursor } = record;
      const batchId =
        rows.length > 0 ? await insertBatch(context, current, rows.length, packed, chunk) : undefined;
      if (rows.length === 0 && current.sweep && cursor !== undefined)
        await updateOperation(context, current, { sweep: { ...current.sweep, cursor } });
      await recordSkipped(context, current, skipped);
      return batchId;
    });
  } catch (error) {
    // After any other error the record may have committed, and then it needs its object.
    if (error instanceof StaleTurn) await dropObject(outer, chunk?.objectName);
    throw error;
  }
}

/** The batch protocol. If it throws after the record is committed, the next turn settles the batch from its rows. */
export async function runBatch<Outcome extends BatchOutcome>(
  context: Context,
  turn: Turn,
  change: (transaction: Transaction) => Promise<Outcome>,
): Promise<Outcome & { committedAt: number; recordingMs: number }> {
  const { operation, source } = turn;
  const timeouts = {
    // Only the rows of a relay that is stuck on them are worth waiting for.
    lockMs: operation.state === 'pending' || operation.state === 'retrying' ? 2000 : 250,
    idleMs: Math.max(context.config.takeoverAfter, 5000),
  };
  const { outcome, batchId, recordingMs } = await source.connection.write(async (transaction) => {
    await beginBatch(transaction, operation.id, operation.footprint);
    const outcome = await change(transaction);
    const changedAt = Date.now();
    const batchId = await recordBatch(context, turn, outcome);
    return { outcome, batchId, recordingMs: Date.now() - changedAt };
  }, timeouts);
  const committedAt = Date.now();
  if (batchId !== undefined) await closeBatch(context, operation, batchId, outcome.record, 'applied');
  return { ...outcome, committedAt, recordingMs };
}
