import { and, inArray } from 'drizzle-orm';
import type { FoundInArchive } from '@/contract/api/retention';
import { lostIdsShown } from '@/contract/archive';
import { kindsThat } from '@/contract/kinds';
import { matchArchived } from '@/core/archive/match-archived';
import { isSettled } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { checkFilter } from '@/core/triage/check-filter';
import { operations } from '@/db/schema/operations';
import { wrongCursor } from '@/outbox/cursor';
import { readLostRows } from './lost-rows';
import { showImage } from './show-image';

interface FilterSearch {
  q: string;
  limit: number;
  /** The batch at which to go on, and how many of its matches have been given. */
  cursor?: string;
}

function readCursor(cursor: string | undefined): { batch?: number; given: number } {
  if (cursor === undefined) return { given: 0 };
  const [, batch, given] = /^(\d{1,15})\.(\d{1,9})$/.exec(cursor) ?? [];
  if (batch === undefined) throw wrongCursor();
  return { batch: Number(batch), given: Number(given) };
}

/** One page of the archived rows that match a filter, newest chunk first. It ends after the source's `searchTimeout`. */
export async function filterArchive(
  context: Context,
  source: Source,
  { q, limit, cursor }: FilterSearch,
): Promise<FoundInArchive> {
  const { settings } = source;
  const deadline = performance.now() + settings.searchTimeout;
  const start = readCursor(cursor);
  const chunks = matchArchived(context, source, {
    filter: checkFilter(settings, q),
    among: and(inArray(operations.kind, kindsThat('archives')), isSettled),
    newestFirst: true,
    after: start.batch === undefined ? undefined : start.batch + 1,
  });
  const found: FoundInArchive = { items: [], more: false, lost: [], nextCursor: null, notSearched: [] };
  for await (const chunk of chunks) {
    const { batchId, operationId: operation, problem, doubt, progress } = chunk;
    found.progress = progress;
    if (problem) {
      const lost = await readLostRows(context, operation, batchId, problem);
      found.lost.push({ ...lost, ids: lost.ids.slice(0, lostIdsShown) });
    }
    const note = doubt && `The filter cannot judge some rows. ${doubt}.`;
    if (note && !found.notSearched.includes(note)) found.notSearched.push(note);

    const given = batchId === start.batch ? start.given : 0;
    const matches = chunk.matches.toReversed().slice(given);
    const room = limit - found.items.length;
    for (const image of matches.slice(0, room))
      found.items.push({ ...(await showImage(settings, image, { ...chunk, operation })), matches: [] });
    if (matches.length > room) return { ...found, more: true, nextCursor: `${batchId}.${given + room}` };
    if (progress.left > 0 && performance.now() > deadline)
      return { ...found, nextCursor: `${batchId - 1}.0` };
  }
  return found;
}
