import { and, desc, eq, inArray, isNotNull, isNull, lt, or, type SQL, sql } from 'drizzle-orm';
import type { FoundInArchive } from '@/contract/api/retention';
import { lostIdsShown } from '@/contract/archive';
import { kindsThat } from '@/contract/kinds';
import { termsOf } from '@/core/archive/chunks';
import { isSettled, keptImages, readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { guessGuard } from '@/core/triage/find/guess-guard';
import { cutValuesNote, type SearchPlan, searchPlanOf } from '@/core/triage/find/search-plan';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { wrongCursor } from '@/outbox/cursor';
import { readLostRows } from './lost-rows';
import { isCut, matchesInContents, matchesInIds } from './match-image';
import { showImage } from './show-image';

interface ArchiveSearch {
  find: string;
  in: 'ids' | 'contents';
  limit: number;
  /** The last batch that has been searched. */
  cursor?: string;
}

/** The chunks whose index has the text. Where it also has masked values, a damaged chunk counts whatever the text. */
function mayHaveId({ wanted, notSearched }: SearchPlan): SQL | undefined {
  return or(
    // A missing chunk may have held anything.
    isNull(archiveChunks.batchId),
    notSearched.length > 0 ? isNotNull(batches.chunkProblem) : undefined,
    ...wanted.variants.map((text) => sql`position(${termsOf([text])}::bytea in ${archiveChunks.terms}) > 0`),
  );
}

function listChunks({ store }: Context, source: Source, condition: SQL | undefined) {
  return store
    .select({
      batchId: batches.id,
      operation: operations.id,
      archivedAt: batches.createdAt,
      state: operations.state,
    })
    .from(operations)
    .innerJoin(batches, and(eq(batches.operationId, operations.id), isSettled))
    .leftJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(
      and(
        eq(operations.sourceId, source.id),
        inArray(operations.kind, kindsThat('archives')),
        keptImages,
        condition,
      ),
    )
    .orderBy(desc(batches.id));
}

/** The search for a text. It reads chunks, newest first, for the source's `searchTimeout`. */
export async function searchArchive(
  context: Context,
  source: Source,
  search: ArchiveSearch,
): Promise<FoundInArchive> {
  const { settings } = source;
  const { find, limit, cursor } = search;
  if (cursor !== undefined && !/^\d{1,9}$/.test(cursor)) throw wrongCursor();
  const deadline = performance.now() + settings.searchTimeout;
  const plan = searchPlanOf(settings, find);
  const readsAll = search.in === 'contents' && !plan.isSecret;
  const unread = cursor === undefined ? undefined : lt(batches.id, Number(cursor));
  const chunks = await listChunks(context, source, readsAll ? unread : mayHaveId(plan));

  const found: FoundInArchive = {
    items: [],
    more: false,
    lost: [],
    nextCursor: null,
    notSearched: plan.notSearched,
  };
  const guard = guessGuard(plan.wanted);
  let cutRows = 0;
  for (const [index, { batchId, operation, archivedAt, state }] of chunks.entries()) {
    const { images, problem } = await readChunk(context, batchId);
    if (problem) {
      const { ids, ...chunk } = await readLostRows(context, operation, batchId, problem);
      const shown = new Set(ids.includes(find) ? [find, ...ids] : ids);
      found.lost.push({ ...chunk, ids: [...shown].slice(0, lostIdsShown) });
    }
    for (const image of images.reverse()) {
      cutRows += Number(readsAll && isCut(image));
      const matches = readsAll
        ? await matchesInContents(settings, plan, image, guard)
        : matchesInIds(settings, plan, image);
      if (matches.length === 0) continue;
      if (found.items.length === limit) return { ...found, more: true };
      found.items.push({ ...(await showImage(settings, image, { operation, archivedAt, state })), matches });
    }
    if (performance.now() < deadline || index === chunks.length - 1) continue;
    // A cursor at a chunk that the index picked would tell that the chunk has the text, perhaps as a masked value.
    if (readsAll) found.nextCursor = String(batchId);
    else
      found.notSearched.push('Time ran out before the oldest archives. A search of contents reaches them.');
    break;
  }
  return { ...found, notSearched: [...found.notSearched, ...cutValuesNote(cutRows)] };
}
