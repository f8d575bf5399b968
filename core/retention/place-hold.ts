import { setTimeout } from 'node:timers/promises';
import { and, eq, inArray } from 'drizzle-orm';
import { type HoldFilter, retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError, invalidFields } from '@/contract/errors';
import { kindsThat } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { actorName, type Context, inTransaction, requireSource } from '@/core/context';
import { auditDetailOf, lockHolds } from '@/core/protection/holds';
import type { Source } from '@/core/sources/source';
import { batches, operations } from '@/db/schema/operations';
import { holds } from '@/db/schema/retention';
import type { SourceId } from '@/db/schema/sources';
import { describeHold } from './describe-retention';

function checkFilter({ settings: { columns } }: Source, { aggregate, type, from, to }: HoldFilter): void {
  if (from !== null && to !== null && new Date(from) > new Date(to))
    throw invalidFields({ path: 'from', problem: 'must not be later than `to`.' });
  for (const [column, value] of [
    ['aggregate', aggregate],
    ['type', type],
    ['createdAt', from ?? to],
  ] as const) {
    if (value !== null && !columns[column])
      throw new ConsoleError('not-supported', `This hold needs \`columns.${column}\` in the mapping.`);
  }
}

/** A batch that was recorded a moment before the hold may still commit, so the answer waits a little for it. */
async function awaitUnconfirmedBatches({ store }: Context, sourceId: SourceId): Promise<void> {
  const unconfirmed = and(
    eq(operations.sourceId, sourceId),
    inArray(operations.kind, kindsThat('respectsHolds')),
    eq(batches.status, 'unconfirmed'),
  );
  for (let tries = 0; tries < 100; tries += 1) {
    const found = await store
      .select({ id: batches.id })
      .from(operations)
      .innerJoin(batches, eq(batches.operationId, operations.id))
      .where(and(unconfirmed, eq(operations.needsRunner, true)));
    if (found.length === 0) return;
    await setTimeout(20);
  }
}

export const placeHold = defineAction(
  retentionEndpoints.placeHold,
  async (outer, { name, reason, ...filter }) => {
    const source = requireSource(outer, name);
    checkFilter(source, filter);
    const hold = await inTransaction(outer, async (context) => {
      await lockHolds(context, source.id);
      const placed = {
        id: crypto.randomUUID(),
        sourceId: source.id,
        filter,
        reason,
        placedBy: actorName(context.actor),
        placedAt: context.now(),
      };
      await context.store.insert(holds).values(placed);
      await recordAudit(context, {
        action: 'hold.placed',
        source: name,
        reason,
        detail: auditDetailOf(source, placed),
      });
      return placed;
    });
    await awaitUnconfirmedBatches(outer, source.id);
    return describeHold(source, hold);
  },
);
