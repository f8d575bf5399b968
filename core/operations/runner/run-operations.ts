import { setMaxListeners } from 'node:events';
import { sql } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { endVoidOperations } from '@/core/operations/end-operation';
import { followReplays } from '@/core/operations/outcomes/follow-replays';
import { belongsElsewhere, voidingColumns } from '@/core/operations/why-void';
import { repeat } from '@/core/repeat';
import { publishBindings } from '@/core/sources/replicas';
import { tasksByKey } from '@/core/tasks';
import { operations } from '@/db/schema/operations';
import { wakePausedAfterRestore } from './restored-store';
import { pollMs } from './progress';
import { runOperation } from './run-operation';
import { watchIncarnations } from './watch-incarnations';
import { sumChangedParts } from '@/core/operations/group/sum-parts';

/** A dry run keeps one of its server's few connections, and the sampler and the pages need the others. */
const mostDryRunsPerSource = 2;

async function takeUpOperations(context: Context, signal: AbortSignal): Promise<void> {
  const runs = tasksByKey(context, signal, 'An operation was interrupted, and will be taken up again');
  async function takeUpWaiting(): Promise<void> {
    const waiting = await context.store
      .select(voidingColumns)
      .from(operations)
      .where(sql`${operations.id} in (select coalesce(parent_id, id) from ${operations} where needs_runner)`)
      .orderBy(operations.number);
    const dryRuns = new Map<string, number>();
    const countIn = ({ sourceId, status }: (typeof waiting)[number]): void => {
      if (status === 'previewing') dryRuns.set(sourceId, (dryRuns.get(sourceId) ?? 0) + 1);
    };
    waiting.filter(({ id }) => runs.has(id)).forEach(countIn);
    for (const operation of waiting) {
      const { id, sourceId, status } = operation;
      if (runs.has(id) || (status === 'previewing' && (dryRuns.get(sourceId) ?? 0) >= mostDryRunsPerSource))
        continue;
      if (await belongsElsewhere(context, operation)) continue;
      runs.start(id, () => runOperation(context, id, signal));
      countIn(operation);
    }
  }
  await repeat(context, pollMs, signal, takeUpWaiting, context.runnerWakeUps);
  await runs.finished();
}

/** The runner: looks after every operation, until the signal fires and the current batches are done. */
export async function runOperations(context: Context, signal: AbortSignal): Promise<void> {
  // Every resting operation listens to the signal, and Node would warn of a leak.
  setMaxListeners(0, signal);
  await Promise.all([
    publishBindings(context, signal),
    takeUpOperations(context, signal),
    followReplays(context, signal),
    watchIncarnations(context, signal),
    repeat(context, second / 2, signal, () => sumChangedParts(context)),
    repeat(context, second, signal, async () => {
      await endVoidOperations(context);
      await wakePausedAfterRestore(context);
    }),
  ]);
}
