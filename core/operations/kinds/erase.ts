import { and, eq, ne, sql } from 'drizzle-orm';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import { closeErasure, forgetErasure } from '@/core/operations/erasure/close-erasure';
import { erasure } from '@/core/operations/erasure/erasure';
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

export const erase: Kind = {
  repair: 'erase',
  strategy: () => erasure,
  warnings: async () => [],
  gate: async (context, step) => (await waitForRestores(context, step)) ?? openGate,
  async lastGate(context, step) {
    const waiting = await waitForRestores(context, step);
    if (!waiting) await closeErasure(context, step);
    return waiting;
  },
  afterEnd: forgetErasure,
};
