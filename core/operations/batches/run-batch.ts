import { kindTraits } from '@/contract/kinds';
import { type Chunk, insertChunk } from '@/core/archive/chunks';
import { dropObject } from '@/core/archive/objects';
import type { Context } from '@/core/context';
import { countReplays } from '@/core/operations/automatic/replay-counts';
import { markRows, type RowMark } from '@/core/operations/frozen-rows';
import { takeFollowedRows } from '@/core/operations/outcomes/take-rows';
import { refuseUnconfirmedRows } from '@/core/operations/outcomes/unconfirmed-rows';
import {
  auditOperation,
  isAutoReplay,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { markPurged } from '@/core/reconciliation/unconsumed';
import { batches } from '@/db/schema/operations';
import type { BatchLoad } from '@/outbox/activity';
import type { BatchResult, BatchWork } from '@/outbox/batches';
import { type BatchArchive, startBatchArchive } from './batch-archive';
import { type BatchRecord, type RecordDraft, startRecord } from './batch-records';
import { closeBatch } from './settle-batch';
import { inStep, StaleStep, type Step } from './step';

/** Where a batch's rows stand in their operation. */
export type BatchPlace = Pick<BatchRecord, 'positions' | 'cursor'> & { skipped: RowMark[] };

export interface FinishedBatch extends Pick<BatchResult, 'rows' | 'locked'> {
  load: BatchLoad;
}

/** What is compressed while the source is still at work. */
interface Drafts {
  archive: BatchArchive;
  record: RecordDraft;
}

const startDrafts = (step: Step): Drafts => ({ archive: startBatchArchive(step), record: startRecord() });

/** Recorded at once: a row is skipped whether or not the rest of its batch commits. */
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
  { rows, partition }: BatchRecord,
  record: Buffer,
  chunk?: Chunk,
): Promise<number | undefined> {
  const values = {
    operationId: id,
    status: partition ? ('staged' as const) : ('unconfirmed' as const),
    rowCount: rows.length,
    record,
    createdAt: context.now(),
  };
  const [batch] = await context.store.insert(batches).values(values).returning({ id: batches.id });
  if (batch && chunk) await insertChunk(context, batch.id, chunk);
  return batch?.id;
}

function mayDeleteUnconsumed({ operation: { kind, state }, source }: Step): boolean {
  return (
    kindTraits[kind].respectsHolds && state === 'sent' && Object.keys(source.settings.inboxes).length > 0
  );
}

/** Returns the id of the batch, if any row was changed. */
async function recordBatch(
  outer: Context,
  step: Step,
  record: BatchRecord,
  result: BatchResult,
  drafts: Drafts,
  besides: (context: Context, current: StoredOperation) => Promise<void>,
): Promise<number | undefined> {
  const [chunk, packed] = await Promise.all([
    // In this order, so that a refused batch leaves no object in the bucket.
    refuseUnconfirmedRows(outer, step.operation, record.rows).then(() =>
      drafts.archive.finish(outer, result),
    ),
    drafts.record.pack(record),
  ]);
  try {
    return await inStep(outer, step, async (context, current) => {
      const { rows, cursor } = record;
      const batchId =
        rows.length > 0 ? await insertBatch(context, current, record, packed, chunk) : undefined;
      if (rows.length === 0 && current.sweep && cursor !== undefined)
        await updateOperation(context, current, { sweep: { ...current.sweep, cursor } });
      await takeFollowedRows(context, current, rows);
      if (isAutoReplay(current))
        await countReplays(
          context,
          current.sourceId,
          result.beforeImages.map(({ id, messageId }) => messageId ?? id),
        );
      if (mayDeleteUnconsumed(step)) await markPurged(context, current, rows);
      await besides(context, current);
      return batchId;
    });
  } catch (error) {
    // After any other error the record may have committed, so its archive object must stay in the bucket.
    if (error instanceof StaleStep) await dropObject(outer, chunk?.objectName);
    throw error;
  }
}

/** Records rows that will go when their partition is dropped. `besides` runs in the same transaction of the store. */
export async function stageBatch(
  context: Context,
  step: Step,
  { name, oid }: NonNullable<BatchRecord['partition']>,
  result: BatchResult,
  besides: (context: Context, current: StoredOperation) => Promise<void>,
): Promise<void> {
  await recordBatch(
    context,
    step,
    { rows: result.rows, positions: [], partition: { name, oid } },
    result,
    startDrafts(step),
    besides,
  );
}

/** How long the source waits for a runner before it rolls its work back. */
export const idleMsOf = ({ config }: Context): number => Math.max(config.takeoverAfter, 5000);

/**
 * The batch protocol: change the rows, record them in the store, commit in the source, confirm in the store. If it
 * throws after the record is committed, the next step settles the batch.
 */
export async function runBatch(
  context: Context,
  step: Step,
  work: BatchWork,
  placeOf: (result: BatchResult) => BatchPlace,
): Promise<FinishedBatch> {
  const { operation, source } = step;
  const drafts = startDrafts(step);
  const batch = {
    operationId: operation.id,
    changeSummary: operation.changeSummary,
    work,
    incarnation: operation.incarnation,
    // A relay that is stuck on a pending row locks it nearly all the time, so only such rows are worth a wait.
    lockMs: operation.state === 'pending' || operation.state === 'retrying' ? 2000 : 250,
    idleMs: idleMsOf(context),
    slicing: step.slicing,
    watchesActivity: source.settings.pace.yield,
    onImage: drafts.archive.add,
    onDeleted: drafts.record.add,
  };
  const { recorded, load } = await source.outbox.batches.apply(batch, async (result) => {
    const { rows, digests, transaction, locked } = result;
    const { skipped, ...place } = placeOf(result);
    const { table, tables } = operation.changeSummary;
    const record = { rows, digests, transaction, table: tables && table, ...place };
    const batchId = await recordBatch(context, step, record, result, drafts, (inner, current) =>
      recordSkipped(inner, current, skipped),
    );
    return { record, batchId, rows, locked };
  });
  const { record, batchId, rows, locked } = recorded;
  if (batchId !== undefined) await closeBatch(context, operation, batchId, record, 'applied');
  return { rows, locked, load };
}
