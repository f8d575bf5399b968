import type { Turn } from '@/core/operations/batches/run-batch';
import { maskerFor } from '@/core/triage/masking/masker';
import { isTableLocked } from '@/outbox/changes/batch-transaction';
import { isSourceError, sqlStates } from '@/outbox/source-error';

export type RowError = { locked: true } | { locked: false; skipReason: string };

/** Data errors, violated constraints, and exceptions raised by a trigger or a function. */
const causedByARow = /^(22|23|27|44|54|P0)/;

/** What one of a batch's rows did to it. Any other error is thrown on. */
export async function blameARow({ source, operation }: Turn, error: unknown): Promise<RowError> {
  if (!isSourceError(error) || error.sqlState === undefined) throw error;
  if (causedByARow.test(error.sqlState))
    return { locked: false, skipReason: maskerFor(source.settings).text(error.message.slice(0, 500)) };
  if (error.sqlState !== sqlStates.lockNotAvailable) throw error;
  if (await source.connection.read((transaction) => isTableLocked(transaction, operation.footprint)))
    throw error;
  return { locked: true };
}
