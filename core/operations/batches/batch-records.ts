import { and, eq } from 'drizzle-orm';
import type { TableReference } from '@/contract/change-summary';
import { compress, decompress } from '@/core/compression';
import type { Context } from '@/core/context';
import { batches, type BatchStatus } from '@/db/schema/operations';
import type { BatchEvidence } from '@/outbox/batches';

/** What is needed to settle a batch, and to undo it. */
export interface BatchRecord extends BatchEvidence {
  /** Where each row stands in the frozen set. A sweep's rows stand in none. */
  positions: number[];
  /** The table of its rows, if its operation has several. */
  table?: TableReference;

  /** How far a sweep has come once the batch is settled. */
  cursor?: string;
}

export interface StoredBatch {
  id: number;
  status: BatchStatus;
  rowCount: number;
}

const columns = { id: batches.id, status: batches.status, rowCount: batches.rowCount };

export function packRecord(record: BatchRecord): Promise<Buffer> {
  return compress(JSON.stringify(record));
}

/** Undefined if the batch was withdrawn or has expired. */
export async function readRecord({ store }: Context, batchId: number): Promise<BatchRecord | undefined> {
  const [batch] = await store.select({ record: batches.record }).from(batches).where(eq(batches.id, batchId));
  return batch && (JSON.parse(await decompress(batch.record)) as BatchRecord);
}

export async function findUnconfirmedBatch(
  { store }: Context,
  operation: { id: string },
): Promise<StoredBatch | undefined> {
  const [batch] = await store
    .select(columns)
    .from(batches)
    .where(and(eq(batches.operationId, operation.id), eq(batches.status, 'unconfirmed')));
  return batch;
}

/** In the order in which they ran. */
export function listBatches({ store }: Context, operation: { id: string }): Promise<StoredBatch[]> {
  return store.select(columns).from(batches).where(eq(batches.operationId, operation.id)).orderBy(batches.id);
}

/** Those that changed rows, or may have. */
export async function listSettledBatches(
  context: Context,
  operation: { id: string },
): Promise<StoredBatch[]> {
  return (await listBatches(context, operation)).filter(
    ({ status }) => status === 'applied' || status === 'unknown',
  );
}
