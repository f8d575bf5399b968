import { isDeepStrictEqual } from 'node:util';
import { and, eq, or, type SQL, sql } from 'drizzle-orm';
import { eventBetween } from '@/contract/incarnation';
import { detachedStatuses, isDetached, type PurgedPartition } from '@/contract/partitions';
import { type Context, inTransaction } from '@/core/context';
import { StaleStep } from '@/core/operations/batches/step';
import { lockOperation, type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { operations, type StoredPartition } from '@/db/schema/operations';

type WithSweep = Pick<StoredOperation, 'sweep'>;

/** The one partition that an operation may have out of its table, or after a failover the first of them. */
export function detachedPartitionOf({ sweep }: WithSweep): StoredPartition | undefined {
  return sweep?.partitions?.find(isDetached);
}

export function nextPartitionOf(operation: WithSweep): StoredPartition | undefined {
  return (
    detachedPartitionOf(operation) ?? operation.sweep?.partitions?.find(({ status }) => status === 'planned')
  );
}

/** A condition on `operations`. */
export function hasPartition(like: Partial<StoredPartition>): SQL {
  return sql`${operations.sweep} @> ${JSON.stringify({ partitions: [like] })}::text::jsonb`;
}

/** A condition on `operations`: it has a partition out of its table, or this one if it is given. */
export function hasDetached(like: Partial<StoredPartition> = {}): SQL | undefined {
  return and(
    eq(operations.needsRunner, true),
    or(...detachedStatuses.map((status) => hasPartition({ ...like, status }))),
  );
}

/** Call it with the operation locked. */
export async function updatePartition(
  context: Context,
  operation: StoredOperation,
  { name }: StoredPartition,
  changes: Partial<StoredPartition>,
): Promise<void> {
  const { sweep } = operation;
  const partitions = sweep?.partitions?.map((one) => (one.name === name ? { ...one, ...changes } : one));
  await updateOperation(context, operation, { sweep: sweep && { ...sweep, partitions } });
}

/** For what has already happened in the source, and so is recorded whatever the operation's status has become. */
export function unlessChanged(
  outer: Context,
  { id }: StoredOperation,
  seen: StoredPartition,
  work: (context: Context, current: StoredOperation) => Promise<void>,
): Promise<void> {
  return inTransaction(outer, async (context) => {
    const current = await lockOperation(context, id);
    if (!current.sweep?.partitions?.some((partition) => isDeepStrictEqual(partition, seen)))
      throw new StaleStep();
    await work(context, current);
  });
}

/** A detach or an attach can look like a rewrite of the table, which an operation need not report of its own. */
export async function acceptOwnRewrite(outer: Context, source: Source, seen: StoredOperation): Promise<void> {
  if (!seen.changeSummary || !seen.incarnation) return;
  const incarnation = await source.outbox.incarnation(seen.changeSummary);
  if (eventBetween(seen.incarnation, incarnation) !== 'rewritten') return;
  await inTransaction(outer, async (context) => {
    const current = await lockOperation(context, seen.id);
    if (isDeepStrictEqual(current.incarnation, seen.incarnation))
      await updateOperation(context, current, { incarnation });
  });
}

/** After the source may have lost commits: it may have kept a detach, and lost the drop or the attach that followed. */
export async function doubtPartitions(context: Context, operation: StoredOperation): Promise<void> {
  const { sweep } = operation;
  if (!sweep?.partitions?.some(({ wasDetached }) => wasDetached)) return;
  const partitions = sweep.partitions.map((partition): StoredPartition => {
    if (!partition.wasDetached || isDetached(partition)) return partition;
    return { ...partition, status: partition.status === 'dropped' ? 'dropping' : 'attaching' };
  });
  await updateOperation(context, operation, { sweep: { ...sweep, partitions }, needsRunner: true });
}

export function showPartitions({ sweep }: WithSweep): PurgedPartition[] {
  return (sweep?.partitions ?? []).map(
    ({ name, bounds, status, reason, problem, rows, bytes, ...statements }) => ({
      name,
      bounds,
      status,
      reason,
      problem,
      rows,
      bytes,
      sql: status === 'dropped' ? statements.createSql : problem && statements.attachSql,
    }),
  );
}
