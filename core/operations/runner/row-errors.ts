import type { Turn } from '@/core/operations/batches/run-batch';
import { maskerFor } from '@/core/masking/masker';
import { isTableLocked } from '@/outbox/postgres/changes/batch-transaction';
import { isSourceError } from '@/outbox/source-error';

export type RowError = { locked: true } | { locked: false; skipReason: string };

/** What one of a batch's rows did to it. Any other error is thrown on. */
export async function blameARow({ source, operation }: Turn, error: unknown): Promise<RowError> {
  if (isSourceError(error, 'invalidValue', 'rowRefused'))
    return { locked: false, skipReason: maskerFor(source.settings).text(error.message.slice(0, 500)) };
  if (!isSourceError(error, 'locked')) throw error;
  if (await source.connection.read((transaction) => isTableLocked(transaction, operation.footprint)))
    throw error;
  return { locked: true };
}
