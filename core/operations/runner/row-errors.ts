import { maskerFor } from '@/core/masking/masker';
import type { Step } from '@/core/operations/batches/step';
import { isSourceError } from '@/outbox/source-error';

export type RowError = { locked: true } | { locked: false; skipReason: string };

/** For an error that a single row can cause: whether that row is locked, or must be skipped. Any other error is thrown. */
export async function blameARow({ source, operation }: Step, error: unknown): Promise<RowError> {
  if (isSourceError(error, 'invalidValue', 'rowRefused'))
    return { locked: false, skipReason: maskerFor(source.settings).text(error.message.slice(0, 500)) };
  if (!isSourceError(error, 'locked')) throw error;
  if (await source.outbox.batches.isTableLocked(operation.changeSummary)) throw error;
  return { locked: true };
}
