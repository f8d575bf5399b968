import { and, eq, isNull } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { checkIncarnation } from '@/core/operations/batches/check-incarnation';
import { atPositions, pagesOfFrozenRows } from '@/core/operations/frozen-rows';
import type { StartedOperation, StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import { operationRows } from '@/db/schema/operations';
import type { RowFate } from './outcome-of';
import { readFates } from './read-fates';

const { status, outcome } = operationRows;

/** An applied row whose outcome is not known yet. */
export const isFollowed = and(eq(status, 'applied'), isNull(outcome));

async function writeOutcomes(
  { store }: Context,
  operation: StoredOperation,
  found: (RowFate & { position: number })[],
): Promise<void> {
  const groups = new Map<string, { fate: RowFate; positions: number[] }>();
  for (const { position, ...fate } of found) {
    const key = JSON.stringify(fate);
    const group = groups.get(key) ?? { fate, positions: [] };
    groups.set(key, group);
    group.positions.push(position);
  }
  for (const { fate, positions } of groups.values())
    await store
      .update(operationRows)
      .set({ outcome: fate.isNoted ? null : fate.outcome, outcomeDetail: fate.detail })
      .where(and(atPositions(operation, positions), isFollowed));
}

/** Looks up the rows that have no outcome yet, and stores those that are final. False if the source's incarnation has changed. */
export async function storeOutcomes(
  context: Context,
  source: Source,
  operation: StartedOperation,
): Promise<boolean> {
  for await (const rows of pagesOfFrozenRows(context, operation, isFollowed)) {
    const fateOf = await readFates(context, source, operation, rows);
    const final = rows
      .map((row) => ({ position: row.position, ...fateOf(row) }))
      .filter((found) => found.outcome !== 'waiting' || found.isNoted);
    if (final.length === 0) continue;
    // Asked after the rows were read: one that a failover has rolled back looks as if it had died again.
    if (await checkIncarnation(context, operation, await source.outbox.incarnation(operation.changeSummary)))
      return false;
    await writeOutcomes(context, operation, final);
  }
  return true;
}
