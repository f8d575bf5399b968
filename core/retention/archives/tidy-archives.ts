import { and, eq, isNotNull, sql } from 'drizzle-orm';
import { isConsoleError } from '@/contract/errors';
import { checkChunk, isSettled } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import type { Source } from '@/core/sources/source';
import { expiryFailures } from '@/db/schema/archive';
import { batches } from '@/db/schema/operations';
import { expireArchives } from './expire-archives';

const mostRechecked = 100;

/** A failure becomes a finding on this source, and does not stop the others. */
async function expireOrRecord(context: Context, source: Source, signal: AbortSignal): Promise<void> {
  const { store, log, now } = context;
  try {
    await expireArchives(context, source, signal);
    if (!signal.aborted) await store.delete(expiryFailures).where(eq(expiryFailures.sourceId, source.id));
  } catch (error) {
    log.warn({ error: loggableError(error), source: source.name }, 'Archives could not be expired');
    const message = isConsoleError(error) ? error.message : "The console's log has the cause.";
    await store
      .insert(expiryFailures)
      .values({ sourceId: source.id, message, since: now() })
      .onConflictDoUpdate({ target: expiryFailures.sourceId, set: { message } });
  }
}

/** So that a finding clears once its chunks have been put back. The order is random, so that each gets its turn. */
async function recheckLostChunks(context: Context, signal: AbortSignal): Promise<void> {
  const lost = await context.store
    .select({ id: batches.id })
    .from(batches)
    .where(and(isNotNull(batches.chunkProblem), isSettled))
    .orderBy(sql`random()`)
    .limit(mostRechecked);
  for (const { id } of lost) if (!signal.aborted) await checkChunk(context, id);
}

export async function tidyArchives(context: Context, signal: AbortSignal): Promise<void> {
  for (const source of context.sources.values()) await expireOrRecord(context, source, signal);
  await recheckLostChunks(context, signal);
}
