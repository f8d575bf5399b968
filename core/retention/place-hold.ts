import { setTimeout } from 'node:timers/promises';
import { and, eq, inArray, or } from 'drizzle-orm';
import { type HoldFilter, retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError, invalidFields } from '@/contract/errors';
import { kindsThat } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { actorName, type Context, inTransaction } from '@/core/context';
import { hasPartition } from '@/core/operations/partitions/stored-partitions';
import { holdColumnsOf } from '@/core/protection/hold-columns';
import { lockForNewHold } from '@/core/protection/holds';
import { auditDetailOf } from '@/core/protection/mask-hold';
import { knownPlace, locateSources } from '@/core/protection/places';
import { isGroup, membersOf, type SourceOrGroup } from '@/core/sources/source';
import { batches, operations } from '@/db/schema/operations';
import { holds } from '@/db/schema/retention';
import { sources } from '@/db/schema/sources';
import { describeHold } from './describe-hold';
import { requireSourceOrGroup } from '@/core/sources/groups';

export function checkFilter(
  { settings: { columns } }: SourceOrGroup,
  { aggregate, type, from, to }: HoldFilter,
): void {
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

/** A batch or a drop that was recorded a moment before the hold may still commit, so the answer waits a little for it. */
async function awaitUnconfirmedBatches({ store }: Context): Promise<void> {
  const unconfirmed = and(
    inArray(operations.kind, kindsThat('respectsHolds')),
    or(eq(batches.status, 'unconfirmed'), hasPartition({ status: 'dropping' })),
  );
  for (let tries = 0; tries < 100; tries += 1) {
    const found = await store
      .select({ id: batches.id })
      .from(operations)
      .innerJoin(batches, eq(batches.operationId, operations.id))
      .where(and(unconfirmed, eq(operations.needsRunner, true)))
      .limit(1);
    if (found.length === 0) return;
    await setTimeout(20);
  }
}

export const placeHold = defineAction(
  retentionEndpoints.placeHold,
  async (outer, { name, reason, ...filter }) => {
    const source = requireSourceOrGroup(outer, name);
    checkFilter(source, filter);
    // A hold can be placed while its source is down.
    await locateSources(outer, membersOf(source));
    const hold = await inTransaction(outer, async (context) => {
      await lockForNewHold(context);
      const [stored] = await context.store.select().from(sources).where(eq(sources.id, source.id));
      const placed = {
        id: crypto.randomUUID(),
        sourceId: source.id,
        filter,
        reason,
        placedBy: actorName(context.actor),
        placedAt: context.now(),
      };
      await context.store.insert(holds).values({
        ...placed,
        place: isGroup(source) ? null : knownPlace(context, source, stored?.place),
        columns: holdColumnsOf(context, source.settings),
      });
      const hold = { ...placed, placedIn: name, placedFilter: filter, appliesEverywhere: false };
      await recordAudit(context, {
        action: 'hold.placed',
        source: name,
        reason,
        detail: auditDetailOf(context, name, hold),
      });
      return hold;
    });
    await awaitUnconfirmedBatches(outer);
    return describeHold(outer, name, hold);
  },
);
