import { and, eq } from 'drizzle-orm';
import type { TableReference } from '@/contract/change-summary';
import { compress, decompress } from '@/core/compression';
import type { Context } from '@/core/context';
import { batches, type BatchStatus } from '@/db/schema/operations';
import type { BatchEvidence, ChangedRow, RowVersion } from '@/outbox/batches';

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

/** A list for each field of the rows, which is far quicker to write than an object for each row. A list of nulls is left out. */
interface RowLists {
  ids: string[];
  oldVersions?: (string | null)[];
  newVersions?: (string | null)[];
  inserted?: (RowVersion | null)[];
}

/** The first release stored the rows as objects. */
type PackedRecord = Omit<BatchRecord, 'rows'> & { rows: RowLists | ChangedRow[] };

export function packRecord({ rows, ...record }: BatchRecord): Promise<Buffer> {
  const listOf = <Value>(valueOf: (row: ChangedRow) => Value | null): (Value | null)[] | undefined =>
    rows.some((row) => valueOf(row) !== null) ? rows.map(valueOf) : undefined;
  const lists: RowLists = {
    ids: rows.map(({ id }) => id),
    oldVersions: listOf(({ oldVersion }) => oldVersion),
    newVersions: listOf(({ newVersion }) => newVersion),
    inserted: listOf(({ inserted }) => inserted ?? null),
  };
  return compress(JSON.stringify({ ...record, rows: lists } satisfies PackedRecord));
}

function rowsOf({ ids, oldVersions, newVersions, inserted }: RowLists): ChangedRow[] {
  return ids.map((id, index) => ({
    id,
    oldVersion: oldVersions?.[index] ?? null,
    newVersion: newVersions?.[index] ?? null,
    inserted: inserted?.[index] ?? undefined,
  }));
}

/** Undefined if the batch was withdrawn or has expired. */
export async function readRecord({ store }: Context, batchId: number): Promise<BatchRecord | undefined> {
  const [batch] = await store.select({ record: batches.record }).from(batches).where(eq(batches.id, batchId));
  if (!batch) return undefined;
  const { rows, ...record } = JSON.parse(await decompress(batch.record)) as PackedRecord;
  return { ...record, rows: Array.isArray(rows) ? rows : rowsOf(rows) };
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
