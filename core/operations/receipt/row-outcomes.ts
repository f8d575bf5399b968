import type { Outcome } from '@/contract/api/operations';
import type { ChangeSummary } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { stateLabels } from '@/contract/states';
import type { Context } from '@/core/context';
import { listSettledBatches, readRecord } from '@/core/operations/batches/batch-records';
import { type FrozenRow, readFrozenRows } from '@/core/operations/frozen-rows';
import { loadOperation, sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { addressHashOf } from '@/core/sources/binding';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { RowLocation } from '@/outbox/changes';

export type StartedOperation = StoredOperation & { changeSummary: ChangeSummary };

export interface RowOutcome {
  id: string;
  /** The id of the row that a move or a copy inserted. */
  newId: string | null;
  outcome: Outcome;
  detail: string | null;
}

const pageSize = 5000;

export async function loadStarted(context: Context, id: string): Promise<StartedOperation> {
  const operation = await loadOperation(context, id);
  if (!operation.startedAt || !operation.changeSummary)
    throw new ConsoleError('wrong-status', 'This operation has not run, so it has no receipt.');
  return { ...operation, changeSummary: operation.changeSummary };
}

function replayedOutcome(settings: SourceSettings, found: RowLocation | undefined): [Outcome, string | null] {
  if (!found) return settings.relay.deletesOnSuccess ? ['delivered', 'Deleted by the relay'] : ['gone', null];
  if (found.state === 'sent') return ['delivered', null];
  if (found.state === 'dead') return ['deadAgain', causeOf(settings, found.error).template];
  if (found.state === 'pending' || found.state === 'inFlight') return ['waiting', null];
  return [
    'done',
    found.state === 'discarded' ? 'Discarded since' : 'The row does not say whether it was delivered',
  ];
}

function whereNow(found: RowLocation | undefined): string {
  return !found
    ? 'Now gone from the table'
    : found.state
      ? `Now ${stateLabels[found.state]}`
      : 'Now in no state';
}

async function outcomesOf(
  context: Context,
  operation: StartedOperation,
  rows: Pick<FrozenRow, 'id' | 'newId' | 'status' | 'skipReason'>[],
): Promise<RowOutcome[]> {
  const { followsDelivery } = kindTraits[operation.kind];
  const ids = rows
    .filter(({ status }) => status === 'unknown' || (status === 'applied' && followsDelivery))
    .map(({ id, newId }) => newId ?? id);
  const source = sourceOf(context, operation);
  const isSameDatabase = addressHashOf(context, source.settings) === operation.addressHash;
  const found =
    ids.length > 0 && isSameDatabase
      ? await source.outbox.changes.locate(operation.changeSummary, ids)
      : undefined;
  return rows.map(({ id, newId, status, skipReason }): RowOutcome => {
    const location = found?.get(newId ?? id);
    if (status === 'waiting') return { id, newId, outcome: 'notRun', detail: null };
    if (status === 'skipped') return { id, newId, outcome: 'skipped', detail: skipReason };
    if (status === 'unknown')
      return { id, newId, outcome: 'unknown', detail: found ? whereNow(location) : null };
    if (!followsDelivery || !found)
      return {
        id,
        newId,
        outcome: 'done',
        detail: followsDelivery ? 'The source has another address now' : null,
      };
    const [outcome, detail] = replayedOutcome(source.settings, location);
    return { id, newId, outcome, detail };
  });
}

/** What has become of each frozen row. A replayed one is looked up in the source. */
export async function* readFrozenOutcomes(
  context: Context,
  operation: StartedOperation,
): AsyncIterable<RowOutcome[]> {
  for (let after = 0; ; after += pageSize) {
    const rows = await readFrozenRows(context, operation, after, pageSize);
    if (rows.length === 0) return;
    yield await outcomesOf(context, operation, rows);
  }
}

/** The rows that a sweep deleted, from its batches' keys. */
export async function* readSweptOutcomes(
  context: Context,
  operation: StartedOperation,
): AsyncIterable<RowOutcome[]> {
  for (const { id: batchId, status } of operation.sweep ? await listSettledBatches(context, operation) : []) {
    const record = await readRecord(context, batchId);
    if (!record || record.positions.length > 0) continue;
    yield await outcomesOf(
      context,
      operation,
      record.rows.map(({ id }) => ({
        id,
        newId: null,
        status: status === 'unknown' ? status : 'applied',
        skipReason: null,
      })),
    );
  }
}
