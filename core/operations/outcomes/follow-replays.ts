import { and, eq, lte } from 'drizzle-orm';
import { second } from '@/contract/duration';
import { type Context, findSource } from '@/core/context';
import { holdLease, releaseLeases } from '@/core/leases';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { belongsElsewhere, voidingColumns } from '@/core/operations/why-void';
import { repeat, rest } from '@/core/repeat';
import { tasksByKey } from '@/core/tasks';
import { operations } from '@/db/schema/operations';
import { followReplay } from './follow-replay';

type Due = Pick<StoredOperation, keyof typeof voidingColumns | 'parentId'>;

/** Returns false if another replica has to. */
async function followOnce(context: Context, operation: Due): Promise<boolean> {
  const lease = `follow ${operation.id}`;
  if ((await belongsElsewhere(context, operation)) || !(await holdLease(context, lease))) return false;
  await followReplay(context, await loadOperation(context, operation.id));
  await releaseLeases(context, lease);
  return true;
}

/** The parts of one operation take turns on each server, and while it runs they leave it nearly all the time. */
async function followInTurn(context: Context, due: Due[], signal: AbortSignal): Promise<void> {
  for (const operation of due) {
    const startedAt = Date.now();
    if (signal.aborted || !(await followOnce(context, operation))) return rest(second, signal);
    const tookMs = Date.now() - startedAt;
    if (!operation.parentId) continue;
    const isRunning = and(eq(operations.id, operation.parentId), eq(operations.status, 'running'));
    const restMs = (await context.store.$count(operations, isRunning)) > 0 ? 5 * tookMs : tookMs / 2;
    await rest(Math.min(restMs, second), signal);
  }
}

/** Follows each replay until the outcomes of its rows are final. */
export async function followReplays(context: Context, signal: AbortSignal): Promise<void> {
  const passes = tasksByKey(context, signal, 'Following a replay failed, and will be tried again');
  await repeat(context, second / 4, signal, async () => {
    const due = await context.store
      .select({ ...voidingColumns, parentId: operations.parentId })
      .from(operations)
      .where(lte(operations.followAt, context.now()))
      .orderBy(operations.followAt);
    const queues = new Map<string, Due[]>();
    for (const operation of due) {
      const { id, parentId, sourceId } = operation;
      const key = parentId ? `${parentId} ${findSource(context, sourceId)?.outbox.address.server}` : id;
      queues.set(key, (queues.get(key) ?? []).concat(operation));
    }
    for (const [key, queue] of queues) passes.start(key, () => followInTurn(context, queue, signal));
  });
  await passes.finished();
}
