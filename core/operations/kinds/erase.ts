import { and, eq, inArray, ne, or, type SQL, sql } from 'drizzle-orm';
import { undoKinds } from '@/contract/kinds';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import { closeErasure, forgetErasure } from '@/core/operations/erasure/close-erasure';
import { erasure } from '@/core/operations/erasure/erasure';
import { hasDetached } from '@/core/operations/partitions/stored-partitions';
import { operations } from '@/db/schema/operations';
import { type Gate, type Kind, openGate } from './kind';

const { kind, selection, status } = operations;

/** It has a chunk in memory, from which it could write an erased row again. */
const putsRowsBack = and(
  eq(status, 'running'),
  or(inArray(kind, undoKinds), sql`${selection} ->> 'archived' = 'true'`),
);
/** It may have read its samples, and has yet to store them. */
const isInDryRun = eq(status, 'previewing');

async function waitFor({ store }: Context, { operation }: Step, condition?: SQL): Promise<Gate | undefined> {
  const [other] = await store
    .select({ id: operations.id, kind: operations.kind })
    .from(operations)
    .where(and(eq(operations.sourceId, operation.sourceId), ne(operations.id, operation.id), condition))
    .limit(1);
  return (
    other && {
      wait: `Waiting for the ${other.kind} ${other.id.slice(0, 8)}, which may have read some of these rows.`,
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

const waitForOthers = async (context: Context, step: Step, condition?: SQL): Promise<Gate | undefined> =>
  (await waitFor(context, step, condition)) ?? waitForPartitions(context, step);

export const erase: Kind = {
  repair: 'erase',
  strategy: () => erasure,
  warnings: async () => [],
  gate: async (context, step) => (await waitForOthers(context, step, putsRowsBack)) ?? openGate,
  async lastGate(context, step) {
    const waiting = await waitForOthers(context, step, or(putsRowsBack, isInDryRun));
    if (!waiting) await closeErasure(context, step);
    return waiting;
  },
  afterEnd: forgetErasure,
};
