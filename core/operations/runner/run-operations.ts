import { setMaxListeners } from 'node:events';
import { eq } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { endVoidOperations } from '@/core/operations/end-operation';
import { repeat, rest } from '@/core/repeat';
import { operations } from '@/db/schema/operations';
import { pollMs, runOperation } from './run-operation';

/** A dry run keeps one of its source's few connections, and the sampler and the pages need the others. */
const mostDryRunsPerSource = 2;

/** The runner: takes up each operation that needs one, until the signal fires and the current batches are done. */
export async function runOperations(context: Context, signal: AbortSignal): Promise<void> {
  const current = new Map<string, Promise<void>>();
  // Each operation that rests listens to it, which Node would take for a leak.
  setMaxListeners(0, signal);

  async function work(id: string): Promise<void> {
    try {
      await runOperation(context, id, signal);
    } catch (error) {
      context.log.error(
        { error: loggableError(error), operation: id },
        'An operation was interrupted, and will be taken up again',
      );
      await rest(second, signal);
    }
    current.delete(id);
  }

  async function takeUp(): Promise<void> {
    const { id, sourceId, status, needsRunner, number } = operations;
    const waiting = await context.store
      .select({ id, sourceId, status })
      .from(operations)
      .where(eq(needsRunner, true))
      .orderBy(number);
    for (const operation of waiting) {
      const dryRuns = waiting.filter(
        (other) =>
          other.sourceId === operation.sourceId && other.status === 'previewing' && current.has(other.id),
      );
      if (
        current.has(operation.id) ||
        (operation.status === 'previewing' && dryRuns.length >= mostDryRunsPerSource)
      )
        continue;
      current.set(operation.id, work(operation.id));
    }
  }

  await Promise.all([
    repeat(context, pollMs, signal, takeUp),
    repeat(context, second, signal, () => endVoidOperations(context)),
  ]);
  await Promise.all(current.values());
}
