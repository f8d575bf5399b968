import { ConsoleError } from '@/contract/errors';
import { isRestore, kindTraits } from '@/contract/kinds';
import { stateLabels } from '@/contract/states';
import type { Context } from '@/core/context';
import { listBatches, readRecord } from '@/core/operations/batches/batch-records';
import { currentIdOf, type FrozenRow, pagesOfFrozenRows } from '@/core/operations/frozen-rows';
import type { RowFate } from '@/core/operations/outcomes/outcome-of';
import { readFates } from '@/core/operations/outcomes/read-fates';
import { type StartedOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { findOwnDatabase } from '@/core/operations/why-void';
import type { InboxAnswer, RowStatus } from '@/db/schema/operations';
import type { RowLocation } from '@/outbox/changes';
import { unlessSourceFails } from '@/outbox/source-error';

export interface RowOutcome extends RowFate {
  id: string;
  /** The id of the row that a move or a copy inserted. */
  newId: string | null;
  inboxAnswers: Record<string, InboxAnswer>;
}

export const hasNotRun = (): ConsoleError =>
  new ConsoleError('wrong-status', 'This operation has not run, so it has no receipt.');

export function requireStarted(operation: StoredOperation): StartedOperation {
  if (!operation.startedAt || !operation.changeSummary) throw hasNotRun();
  return { ...operation, changeSummary: operation.changeSummary };
}

type ReceiptRow = Pick<FrozenRow, 'id' | 'newId' | 'position' | 'status'> & Partial<FrozenRow>;

function whereNow(location: RowLocation | undefined): string {
  if (!location) return 'Now gone from the table';
  return location.state ? `Now ${stateLabels[location.state]}` : 'Now in no state';
}

/** What the store alone says of a row. */
export function storedOutcomeOf({ kind, changeSummary }: StoredOperation, row: ReceiptRow): RowOutcome {
  const fates: Record<RowStatus, RowFate> = {
    waiting: { outcome: 'notRun', detail: null },
    skipped: { outcome: 'skipped', detail: row.skipReason ?? null },
    unknown: { outcome: 'unknown', detail: null },
    rolledBack: { outcome: 'rolledBack', detail: null },
    applied: {
      outcome: row.outcome ?? (kindTraits[kind].followsDelivery ? 'waiting' : 'done'),
      detail: row.outcomeDetail ?? null,
    },
  };
  const wasInserted =
    isRestore(kind) && changeSummary?.into && row.status !== 'waiting' && row.status !== 'skipped';
  const newId = row.newId ?? (wasInserted ? row.id : null);
  return { id: row.id, newId, inboxAnswers: row.inboxAnswers ?? {}, ...fates[row.status] };
}

/** The source is asked only where an unknown row is now, and about the rows of a replay whose outcomes are not stored. */
async function outcomesOf(
  context: Context,
  operation: StartedOperation,
  rows: ReceiptRow[],
): Promise<RowOutcome[]> {
  const source = findOwnDatabase(context, operation);
  const isLive = operation.receiptIsLive && kindTraits[operation.kind].followsDelivery;
  const unknownIds = rows.filter(({ status }) => status === 'unknown').map(currentIdOf);
  const locations =
    source && unknownIds.length > 0
      ? await unlessSourceFails(source.outbox.changes.locate(operation.changeSummary, unknownIds))
      : undefined;
  const fateOf =
    source && isLive
      ? await unlessSourceFails(
          readFates(
            context,
            source,
            operation,
            rows.filter(({ status }) => status === 'applied'),
          ),
        )
      : undefined;

  return rows.map((row) => {
    const stored = storedOutcomeOf(operation, row);
    if (row.status === 'unknown' && locations)
      return { ...stored, detail: whereNow(locations.get(currentIdOf(row))) };
    if (row.status !== 'applied' || !isLive) return stored;
    return {
      ...stored,
      ...(fateOf?.(row) ?? {
        outcome: 'done',
        detail: 'Replayed. The source cannot be read, so what became of it is not known',
      }),
    };
  });
}

export async function* readFrozenOutcomes(
  context: Context,
  operation: StartedOperation,
): AsyncIterable<RowOutcome[]> {
  for await (const rows of pagesOfFrozenRows(context, operation))
    yield await outcomesOf(context, operation, rows);
}

/** The rows that a sweep deleted, from its batches' keys. */
export async function* readSweptOutcomes(
  context: Context,
  operation: StartedOperation,
): AsyncIterable<RowOutcome[]> {
  for (const { id: batchId, status } of operation.sweep ? await listBatches(context, operation) : []) {
    const record = await readRecord(context, batchId);
    if (!record || record.positions.length > 0 || status === 'unconfirmed' || status === 'staged') continue;
    yield await outcomesOf(
      context,
      operation,
      record.rows.map(({ id }) => ({ id, newId: null, position: 0, status })),
    );
  }
}
