import { and, desc, eq, inArray, sql } from 'drizzle-orm';
import type { HoldFilter } from '@/contract/api/retention';
import { second } from '@/contract/duration';
import { isConsoleError } from '@/contract/errors';
import type { Figure } from '@/contract/figure';
import { kindsThat } from '@/contract/kinds';
import { termsOf } from '@/core/archive/chunks';
import { readChunk } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { isHeld } from '@/core/protection/is-held';
import type { SourceOrGroup } from '@/core/sources/source';
import { archiveChunks } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { isSourceOrItsMember } from '@/db/schema/sources';

const countMs = 2 * second;

/** The archived rows that a hold matches, counted from the newest for as long as there is time. */
export async function countHeldArchives(
  context: Context,
  source: SourceOrGroup,
  filter: HoldFilter,
): Promise<Figure> {
  const deadline = Date.now() + countMs;
  const chunks = await context.store
    .select({ batchId: batches.id, rows: batches.rowCount })
    .from(operations)
    .innerJoin(
      batches,
      and(eq(batches.operationId, operations.id), inArray(batches.status, ['applied', 'unknown'])),
    )
    .innerJoin(archiveChunks, eq(archiveChunks.batchId, batches.id))
    .where(
      and(
        isSourceOrItsMember(operations.sourceId, source.id),
        inArray(operations.kind, kindsThat('archives')),
        filter.aggregate === null
          ? undefined
          : sql`position(${termsOf([filter.aggregate])}::bytea in ${archiveChunks.terms}) > 0`,
      ),
    )
    .orderBy(desc(batches.id));
  const at = context.now().toISOString();
  if (Object.values(filter).every((part) => part === null))
    return { value: chunks.reduce((sum, { rows }) => sum + rows, 0), quality: 'exact', at };

  let value = 0;
  let reason: string | undefined;
  for (const { batchId } of chunks) {
    if (Date.now() > deadline)
      return { value, quality: 'atLeast', at, reason: 'Reading the whole archive would take too long.' };
    try {
      const { images, problem } = await readChunk(context, batchId);
      value += images.filter((image) => isHeld(image, filter)).length;
      if (problem) reason = 'A part of the archive is damaged or missing.';
    } catch (error) {
      if (!isConsoleError(error)) throw error;
      reason = 'A part of the archive cannot be read.';
    }
  }
  return { value, quality: reason ? 'atLeast' : 'exact', at, reason };
}
