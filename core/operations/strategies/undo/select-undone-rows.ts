import { and, eq } from 'drizzle-orm';
import type { ChangeSummary } from '@/contract/change-summary';
import { bytesOf } from '@/core/archive/chunks';
import { type ArchiveQuery, matchArchived } from '@/core/archive/match-archived';
import { isSettled } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import type { AskedRow } from '@/core/operations/dry-run/freeze';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { type ArchiveReading, purgedAs } from '@/core/operations/strategies/archive-reading';
import { type Gathering, withGathering } from '@/core/operations/strategies/gathering';
import type { Source } from '@/core/sources/source';
import { checkFilter } from '@/core/triage/check-filter';
import { operations } from '@/db/schema/operations';
import type { ChangedRow } from '@/outbox/batches';
import { leftBehind } from '@/outbox/undoing';
import { renameForReading } from './column-names';
import { type ArchivedOrigin, lostReason, readOrigins } from './origins';

export interface UndoneRow extends AskedRow {
  /** A deleted row whose key is in the table again. */
  keyExists: boolean;
  /** Absent if its chunk is damaged or missing. */
  origin?: ArchivedOrigin;
}

const undescribed = { type: null, createdAt: null, aggregate: null, bytes: 0, keyExists: false };

function queryOf({ settings }: Source, { selection, state }: StoredOperation): ArchiveQuery {
  const { operation, ids, q } = selection;
  return {
    filter: q?.trim() ? checkFilter(settings, q) : undefined,
    rename: (image) => renameForReading(settings, selection, image),
    // Of a row that was purged twice, the later copy is met first.
    ...(operation
      ? { among: and(eq(operations.id, operation), isSettled) }
      : { among: purgedAs(state), ids, newestFirst: true }),
  };
}

async function* readUndoneRows(
  context: Context,
  source: Source,
  operation: StoredOperation,
  original: ChangeSummary,
  reading?: ArchiveReading,
): AsyncIterable<UndoneRow[]> {
  const { selection } = operation;
  const wanted = selection.ids && new Set(selection.ids);
  const isWanted = (row: ChangedRow): boolean =>
    !wanted || wanted.has(row.id) || wanted.has(leftBehind(row).id);
  const wasDeleted = original.action === 'delete';
  for await (const chunk of matchArchived(context, source, queryOf(source, operation))) {
    await reading?.see(chunk);
    const { batchId: originBatchId, matches: images, problem } = chunk;
    if (images.length === 0 && !problem) continue;
    const batch = await readOrigins(context, selection, originBatchId, { images, problem });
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
      const { type, createdAt } = origin.before;
      const untouched = wasDeleted || versions.get(id) === version;
      return {
        id,
        version,
        type,
        createdAt,
        aggregate: null,
        bytes: bytesOf(origin.before),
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

/** The rows that are to be put back, batch by batch. */
export function selectUndoneRows(
  context: Context,
  source: Source,
  operation: StoredOperation,
  original: ChangeSummary,
  reading?: ArchiveReading,
): AsyncIterable<UndoneRow[]> {
  const pages = readUndoneRows(context, source, operation, original, reading);
  if (operation.selection.operation) return pages;
  return withGathering(context, async function* (gathering: Gathering<null>) {
    for await (const page of pages) {
      const selected = page.filter(({ leftOut }) => leftOut === null);
      const keys = selected.map(({ id }) => ({ id, messageId: null, sortKey: Buffer.alloc(0), row: null }));
      const clashes = await gathering.clashes(keys);
      selected.forEach(
        (row, index) => clashes[index] && (row.leftOut = 'An earlier copy of a row that is selected'),
      );
      await gathering.add(keys.filter((_, index) => !clashes[index]));
      yield page;
    }
  });
}
