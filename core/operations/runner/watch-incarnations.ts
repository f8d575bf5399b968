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

type Recent = Awaited<ReturnType<typeof readRecent>>;

/** Returns whether something has happened to it. */
async function checkSource(context: Context, source: Source, recent: Recent): Promise<boolean> {
  let hasChanged = false;
  const readings = new Map<string, Incarnation | undefined>();
  for (const { id, changeSummary, incarnation } of recent) {
    if (!changeSummary) continue;
    const tables = JSON.stringify([changeSummary.table, changeSummary.into]);
    if (!readings.has(tables))
      readings.set(tables, await unlessSourceFails(source.outbox.incarnation(changeSummary)));
    const now = readings.get(tables);
    if (!now || (incarnation && !eventBetween(incarnation, now))) continue;
    hasChanged = true;
    await unlessSourceFails(checkIncarnation(context, await loadOperation(context, id), now));
  }
  return hasChanged;
}

/** What happens to a database shows in any of its members, so a few are looked at each time, and all once one has changed. */
const membersAtOnce = 4;

/** Notices a failover or a restore of a source after a run has paused or ended. A source that hangs holds up no other. */
export async function watchIncarnations(context: Context, signal: AbortSignal): Promise<void> {
  const checks = tasksByKey(
    context,
    signal,
    'Checking whether a source has lost batches failed, and will be tried again',
  );
  const checkedAt = new WeakMap<Source, number>();
  await repeat(context, Math.min(context.config.takeoverAfter / 2, 5 * second), signal, async () => {
    const databases = new Map<string, Map<Source, Recent>>();
    for (const operation of await readRecent(context)) {
      const source = findOwnDatabase(context, operation);
      if (!source) continue;
      const { server, database } = source.outbox.address;
      const key = source.group === undefined ? source.id : `${source.group} ${server} ${database}`;
      const sources = databases.get(key) ?? new Map<Source, Recent>();
      databases.set(key, sources);
      if (!sources.get(source)?.push(operation)) sources.set(source, [operation]);
    }
    for (const [key, sources] of databases)
      checks.start(key, async () => {
        const inTurn = [...sources].sort(([a], [b]) => (checkedAt.get(a) ?? 0) - (checkedAt.get(b) ?? 0));
        let hasChanged = false;
        for (const [index, [source, recent]] of inTurn.entries()) {
          if (signal.aborted || (index >= membersAtOnce && !hasChanged)) return;
          checkedAt.set(source, performance.now());
          hasChanged = (await checkSource(context, source, recent)) || hasChanged;
        }
      });
  });
  await checks.finished();
}
