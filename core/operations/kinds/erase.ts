import { and, eq, ne, sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import { closeErasure, forgetErasure } from '@/core/operations/erasure/close-erasure';
import { erasure } from '@/core/operations/erasure/erasure';
import { hasDetached } from '@/core/operations/partitions/stored-partitions';
import { operations } from '@/db/schema/operations';
import { type Gate, type Kind, openGate } from './kind';

/** An operation that puts archived rows back has a chunk in memory, from which it could write an erased row again. */
async function waitForRestores({ store }: Context, { operation }: Step): Promise<Gate | undefined> {
  const [other] = await store
    .select({ id: operations.id, kind: operations.kind })
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, operation.sourceId),
        ne(operations.id, operation.id),
        eq(operations.status, 'running'),
        sql`(${operations.selection} ->> 'operation' is not null or ${operations.selection} ->> 'archived' = 'true')`,
      ),
    )
    .limit(1);
  return (
    other && {
      wait: `Waiting for the ${other.kind} ${other.id.slice(0, 8)} to end or be paused, since it puts archived rows back.`,
    }
  );
}

/** The rows of a detached partition are in neither the table nor the archive, so no search would find them. */
async function waitForPartitions({ store }: Context, { operation }: Step): Promise<Gate | undefined> {
  const purges = await store.$count(
    operations,
    and(eq(operations.sourceId, operation.sourceId), hasDetached()),
  );
  return purges > 0
    ? { wait: 'Waiting for a purge to drop or attach a partition that it has detached.' }
    : undefined;
}

const waitForOthers = async (context: Context, step: Step): Promise<Gate | undefined> =>
  (await waitForRestores(context, step)) ?? waitForPartitions(context, step);

export const erase: Kind = {
  repair: 'erase',
  strategy: () => erasure,
  warnings: async () => [],
  gate: async (context, step) => (await waitForOthers(context, step)) ?? openGate,
  async lastGate(context, step) {
    const waiting = await waitForOthers(context, step);
    if (!waiting) await closeErasure(context, step);
    return waiting;
  },
  afterEnd: forgetErasure,
};
