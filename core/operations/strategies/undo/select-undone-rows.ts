import type { ChangeSummary } from '@/contract/change-summary';
import { isLong, longestWhole } from '@/contract/long-text';
import type { Context } from '@/core/context';
import { listSettledBatches } from '@/core/operations/batches/batch-records';
import type { AskedRow } from '@/core/operations/dry-run/freeze';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import type { ChangedRow } from '@/outbox/batches';
import { leftBehind } from '@/outbox/undoing';
import { type ArchivedOrigin, lostReason, readOrigins } from './origins';

export interface UndoneRow extends AskedRow {
  /** A deleted row whose key is in the table again. */
  keyExists: boolean;
  /** Absent if its chunk is damaged or missing. */
  origin?: ArchivedOrigin;
}

const undescribed = { type: null, createdAt: null, aggregate: null, bytes: 0, keyExists: false };

/** The rows of the operation that is to be undone, batch by batch. */
export async function* selectUndoneRows(
  context: Context,
  source: Source,
  { selection }: StoredOperation,
  original: ChangeSummary,
): AsyncIterable<UndoneRow[]> {
  const wanted = selection.ids && new Set(selection.ids);
  const isWanted = (row: ChangedRow): boolean =>
    !wanted || wanted.has(row.id) || wanted.has(leftBehind(row).id);
  const wasDeleted = original.action === 'delete';
  for (const { id: originBatchId } of await listSettledBatches(context, { id: selection.operation ?? '' })) {
    const batch = await readOrigins(context, selection, originBatchId);
    if (batch.lost) {
      const leftOut = lostReason(batch.lost.problem);
      yield batch.lost.rows
        .filter(isWanted)
        .map((row) => ({ ...undescribed, ...leftBehind(row), originBatchId, leftOut }));
    }
    const origins = batch.origins.filter(isWanted);
    if (origins.length === 0) continue;
    const versions = await source.outbox.undoing.versions(
      original,
      origins.map((origin) => leftBehind(origin).id),
    );
    yield origins.map((origin) => {
      const { id, version } = leftBehind(origin);
      const { type, createdAt, row } = origin.before;
      const untouched = wasDeleted || versions.get(id) === version;
      return {
        id,
        version,
        type,
        createdAt,
        aggregate: null,
        bytes: Object.values(row).reduce(
          (bytes, text) => bytes + (isLong(text) ? longestWhole : (text?.length ?? 0)),
          0,
        ),
        originBatchId,
        origin,
        keyExists: wasDeleted && versions.has(id),
        leftOut: untouched
          ? null
          : versions.has(id)
            ? 'Changed since, by the relay or by someone else'
            : 'No longer in the table',
      };
    });
  }
}
