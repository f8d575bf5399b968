import { and, eq, gt, or } from 'drizzle-orm';
import { day, second } from '@/contract/duration';
import { eventBetween, type Incarnation } from '@/contract/incarnation';
import type { Context } from '@/core/context';
import { checkIncarnation } from '@/core/operations/batches/check-incarnation';
import { hasPartition } from '@/core/operations/partitions/stored-partitions';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { findOwnDatabase } from '@/core/operations/why-void';
import { repeat } from '@/core/repeat';
import type { Source } from '@/core/sources/source';
import { tasksByKey } from '@/core/tasks';
import { operations } from '@/db/schema/operations';
import { unlessSourceFails } from '@/outbox/source-error';

/** Operations that no runner is looking after, and whose last batch may be from the last day. */
function readRecent({
  store,
  now,
}: Context): Promise<
  Pick<
    StoredOperation,
    'id' | 'sourceId' | 'addressHash' | 'connectionHash' | 'changeSummary' | 'incarnation'
  >[]
> {
  const { id, sourceId, addressHash, connectionHash, changeSummary, incarnation, finishedAt } = operations;
  const isRecent = or(eq(operations.status, 'paused'), gt(finishedAt, new Date(now().getTime() - day)));
  const hasWritten = or(gt(operations.applied, 0), hasPartition({ wasDetached: true }));
  return store
    .select({ id, sourceId, addressHash, connectionHash, changeSummary, incarnation })
    .from(operations)
    .where(and(isRecent, hasWritten, eq(operations.needsRunner, false)));
}

async function checkSource(
  context: Context,
  source: Source,
  recent: Awaited<ReturnType<typeof readRecent>>,
): Promise<void> {
  const readings = new Map<string, Incarnation | undefined>();
  for (const { id, changeSummary, incarnation } of recent) {
    if (!changeSummary) continue;
    const tables = JSON.stringify([changeSummary.table, changeSummary.into]);
    if (!readings.has(tables))
      readings.set(tables, await unlessSourceFails(source.outbox.incarnation(changeSummary)));
    const now = readings.get(tables);
    if (now && (!incarnation || eventBetween(incarnation, now)))
      await unlessSourceFails(checkIncarnation(context, await loadOperation(context, id), now));
  }
}

/** Notices a failover or a restore of a source after a run has paused or ended. A source that hangs holds up no other. */
export async function watchIncarnations(context: Context, signal: AbortSignal): Promise<void> {
  const checks = tasksByKey(
    context,
    signal,
    'Checking whether a source has lost batches failed, and will be tried again',
  );
  await repeat(context, Math.min(context.config.takeoverAfter / 2, 5 * second), signal, async () => {
    const recent = await readRecent(context);
    for (const source of new Set(recent.map((operation) => findOwnDatabase(context, operation)))) {
      const own = recent.filter((operation) => findOwnDatabase(context, operation) === source);
      if (source) checks.start(source.id, () => checkSource(context, source, own));
    }
  });
  await checks.finished();
}
