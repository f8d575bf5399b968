import { and, desc, eq, lt } from 'drizzle-orm';
import { type ChunkProblem, chunkProblemPhrases } from '@/contract/archive';
import type { ChangeSummary } from '@/contract/change-summary';
import { ConsoleError } from '@/contract/errors';
import type { PreviewWarning, Selection } from '@/contract/operation';
import { type State, stateLabels } from '@/contract/states';
import { readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { readRecord } from '@/core/operations/batches/batch-records';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { purgedAs } from '@/core/operations/strategies/archive-reading';
import type { Source } from '@/core/sources/source';
import { batches, operations } from '@/db/schema/operations';
import type { BeforeImage, ChangedRow } from '@/outbox/batches';
import type { Origin } from '@/outbox/undoing';
import { renameImage, renameSummary } from './column-names';

/** `image` has the names that its columns have now, and `before` those in the archive. */
export type ArchivedOrigin = Origin & { before: BeforeImage };

export interface BatchOrigins {
  /** None if the batch's chunk has expired, or is lost. */
  origins: ArchivedOrigin[];
  lost?: { problem: ChunkProblem; rows: ChangedRow[] };
}

export function lostReason(problem: ChunkProblem): string {
  return `Its chunk of the archive ${chunkProblemPhrases[problem]}`;
}

export const otherDatabaseWarning: PreviewWarning = {
  code: 'mapping',
  message:
    'The source has another host, port or database than the one that these rows came from. They go to the one that it has now.',
};

/** The last purge of rows in this state, of those that have an archive and, if a number is given, come before it. */
export async function findLastPurge(
  { store }: Context,
  sourceId: Source['id'],
  state: State,
  before?: number,
): Promise<string> {
  const [purge] = await store
    .select({ id: operations.id })
    .from(operations)
    .innerJoin(batches, eq(batches.operationId, operations.id))
    .where(
      and(
        eq(operations.sourceId, sourceId),
        eq(operations.archive, true),
        purgedAs(state),
        before === undefined ? undefined : lt(operations.number, before),
      ),
    )
    .orderBy(desc(operations.number))
    .limit(1);
  if (purge) return purge.id;
  throw new ConsoleError(
    'not-supported',
    `The archive has no rows that were purged as ${stateLabels[state]}.`,
  );
}

/**
 * The operation that a restore or a recall undoes; for a restore from every purge, the last one stands for them all. Its
 * change summary has the names that its columns have now.
 */
export async function loadUndone(
  context: Context,
  { selection, sourceId, state, number }: StoredOperation,
): Promise<StoredOperation & { changeSummary: ChangeSummary }> {
  const id = selection.operation ?? (await findLastPurge(context, sourceId, state, number));
  const undone = await loadOperation(context, id);
  if (!undone.changeSummary) throw new ConsoleError('not-supported', 'That operation changed no rows.');
  return { ...undone, changeSummary: renameSummary(selection, undone.changeSummary) };
}

/** What a batch recorded of each of its rows, or of those that `chunk` has. */
export async function readOrigins(
  context: Context,
  selection: Selection,
  batchId: number,
  chunk?: Awaited<ReturnType<typeof readChunk>>,
): Promise<BatchOrigins> {
  const { images, problem } = chunk ?? (await readChunk(context, batchId));
  const rows = (await readRecord(context, batchId))?.rows ?? [];
  if (problem) return { origins: [], lost: { problem, rows } };
  const byId = new Map(images.map((before) => [before.id, before]));
  const origins: ArchivedOrigin[] = [];
  for (const { id, oldVersion, newVersion, inserted } of rows) {
    const before = byId.get(id);
    if (before)
      origins.push({
        id,
        oldVersion,
        newVersion,
        inserted,
        before,
        image: renameImage(selection, before.row),
      });
  }
  return { origins };
}
