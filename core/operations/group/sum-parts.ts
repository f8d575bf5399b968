import { isDeepStrictEqual } from 'node:util';
import { type AnyColumn, eq, inArray, isNotNull, not, type SQL, sql } from 'drizzle-orm';
import { type Context, inTransaction } from '@/core/context';
import {
  lockOperation,
  type OperationChanges,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import { operations, type StoredSourceEvent } from '@/db/schema/operations';
import { isIncluded, partsOf } from './parts';

const { selected, applied, skipped, unknown, notRun, rolledBack, delivered, undelivered, sourceEvent } =
  operations;
const total = (value: AnyColumn | SQL): SQL<number> => sql`coalesce(sum(${value}), 0)`.mapWith(Number);

const troubleOf = (counts: Pick<StoredOperation, 'undelivered' | 'unknown' | 'rolledBack'>): number =>
  counts.undelivered + counts.unknown + counts.rolledBack;

/** What a parent's row should say, going by its parts. Call it with the parent locked. */
export async function sumParts({ store, now }: Context, parent: StoredOperation): Promise<OperationChanges> {
  // A part that is being changed just now stays marked, and is summed again.
  const changed = store
    .select({ id: operations.id })
    .from(operations)
    .where(partsOf(parent, not(operations.isSummed)))
    .for('no key update', { skipLocked: true });
  await store.update(operations).set({ isSummed: true }).where(inArray(operations.id, changed));
  if (!parent.preview) return {};

  const endedUnstarted = sql`case when ${parent.startedAt !== null} and ${operations.startedAt} is null and ${isNotNull(operations.finishedAt)} then ${selected} else 0 end`;
  const trouble = sql`${undelivered} + ${unknown} + ${rolledBack}`;
  const [sums] = await store
    .select({
      selected: total(selected),
      applied: total(applied),
      skipped: total(sql`${skipped} + ${endedUnstarted}`),
      unknown: total(unknown),
      notRun: total(sql`${notRun} + ${endedUnstarted}`),
      rolledBack: total(rolledBack),
      delivered: total(delivered),
      undelivered: total(undelivered),
      // One that lost rows comes before a later one that did not.
      sourceEvent: sql<StoredSourceEvent | null>`(array_agg(${sourceEvent} order by ${unknown} + ${rolledBack} > 0 desc, ${sourceEvent} ->> 'at' desc) filter (where ${sourceEvent} is not null))[1]`,
      isTakenAgain: sql<boolean>`coalesce(bool_and(${operations.acknowledgedAt} is not null) filter (where ${trouble} > 0), false)`,
    })
    .from(operations)
    .where(partsOf(parent, isIncluded));
  if (!sums) return {};
  const { isTakenAgain, ...counts } = sums;
  if (troubleOf(counts) > troubleOf(parent)) return { ...counts, acknowledgedAt: null };
  const needsNoMoreAttention = isTakenAgain && parent.finishedAt && parent.status !== 'failed';
  return { ...counts, acknowledgedAt: parent.acknowledgedAt ?? (needsNoMoreAttention ? now() : null) };
}

/** Locks a parent and brings its counts up to date. Call it in a transaction. */
export async function lockAndSum(context: Context, id: string): Promise<StoredOperation> {
  const parent = await lockOperation(context, id);
  const sums = await sumParts(context, parent);
  const summed = { ...parent, ...sums, status: parent.status };
  // It has no rows of its own that a restore of the store could put in doubt. Its parts check theirs.
  if (parent.storeWasRestored || !isDeepStrictEqual(summed, parent))
    await context.store
      .update(operations)
      .set({ ...sums, storeIdentity: sql`store_identity()` })
      .where(eq(operations.id, id));
  return summed;
}

/** Parts go on changing after their run, as their rows are delivered or their source loses a batch. */
export async function sumChangedParts(outer: Context): Promise<void> {
  const changed = await outer.store
    .selectDistinct({ id: operations.parentId })
    .from(operations)
    .where(sql`${operations.parentId} is not null and not ${operations.isSummed}`);
  for (const { id } of changed) if (id) await inTransaction(outer, (context) => lockAndSum(context, id));
}
