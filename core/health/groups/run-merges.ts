import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { repeat, rest } from '@/core/repeat';
import { tasksByKey } from '@/core/tasks';
import { mergeMsOf, storeGroupReading } from './group-readings';

/** Keeps each group's merged reading fresh. It reads the store alone. */
export async function runMerges(context: Context, signal: AbortSignal): Promise<void> {
  const tasks = tasksByKey(context, signal, "A group's readings could not be merged");
  await repeat(context, 100, signal, async () => {
    for (const group of context.groups.values())
      tasks.start(group.id, async () => {
        if (await holdLease(context, `merge:${group.id}`)) await storeGroupReading(context, group);
        await rest(mergeMsOf(group), AbortSignal.any([signal]));
      });
  });
  await tasks.finished();
}
