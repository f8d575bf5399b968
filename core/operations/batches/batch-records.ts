import { and, eq } from 'drizzle-orm';
import type { TableReference } from '@/contract/change-summary';
import { compress, decompress } from '@/core/compression';
import type { Context } from '@/core/context';
import { batches, type BatchStatus } from '@/db/schema/operations';
import type { BatchEvidence, ChangedRow, OnDeleted, RowVersion } from '@/outbox/batches';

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

/** Packs a record whose rows were deleted in parts, each while the source deletes the next. */
export interface RecordDraft {
  add: OnDeleted;
  /** The same as `packRecord`, but in several gzip members. */
  pack(record: BatchRecord): Promise<Buffer>;
}

/** Starting a gzip member costs as much as compressing hundreds of rows, so small slices share one. */
const leastMemberRows = 5000;

export function startRecord(): RecordDraft {
  const [ids, versions]: [Promise<Buffer>[], Promise<Buffer>[]] = [[], []];
  let waiting: ChangedRow[] = [];
  let count = 0;
  const elementsOf = (list: (string | null)[]): Promise<Buffer> =>
    compress((count > 0 ? ',' : '') + JSON.stringify(list).slice(1, -1));
  function compressWaiting(): void {
    ids.push(elementsOf(waiting.map(({ id }) => id)));
    versions.push(elementsOf(waiting.map(({ oldVersion }) => oldVersion)));
    count += waiting.length;
    waiting = [];
  }
  return {
    add(rows) {
      waiting = waiting.concat(rows);
      if (waiting.length >= leastMemberRows) compressWaiting();
    },
    async pack(record) {
      const { rows, ...others } = record;
      if (waiting.length > 0) compressWaiting();
      if (count === 0) return packRecord(record);
      if (count !== rows.length)
        throw new Error(`A batch deleted ${rows.length} rows, but handed over ${count}.`);
      const start = compress(`${JSON.stringify(others).slice(0, -1)},"rows":{"ids":[`);
      return Buffer.concat(
        await Promise.all([start, ...ids, compress('],"oldVersions":['), ...versions, compress(']}}')]),
      );
    },
  };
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
