import { and, desc, eq, gte, sql } from 'drizzle-orm';
import type { Preview } from '@/contract/operation';
import type { ExpectedSpeed } from '@/contract/speed';
import type { Context } from '@/core/context';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';

/** A smaller run is over before its batches have grown, and says little of a large one. */
const leastRows = 1000;

/** That of the source's last such run, or else that of this dry run. */
export async function expectSpeed(
  { store }: Context,
  { sourceId, kind, archive }: StoredOperation,
  dryRun: { selected: number; ms: number },
): Promise<ExpectedSpeed> {
  const [earlier] = await store
    .select({ speed: operations.speed })
    .from(operations)
    .where(
      and(
        eq(operations.sourceId, sourceId),
        eq(operations.kind, kind),
        eq(operations.archive, archive),
        gte(operations.applied, leastRows),
        sql`(${operations.speed} -> 'rowsPerSecond')::float8 > 0`,
      ),
    )
    .orderBy(desc(operations.number))
    .limit(1);
  return earlier?.speed
    ? { rowsPerSecond: earlier.speed.rowsPerSecond, measuredIn: 'earlierRun' }
    : { rowsPerSecond: Math.ceil((1000 * dryRun.selected) / Math.max(dryRun.ms, 1)), measuredIn: 'dryRun' };
}

/** For a group: as if its members ran one after the other. */
export function mergeSpeeds(parts: { selected: number; preview: Preview }[]): ExpectedSpeed {
  const timed = parts.flatMap(({ selected, preview: { expectedSpeed } }) =>
    selected > 0 && expectedSpeed ? { selected, ...expectedSpeed } : [],
  );
  const rows = timed.reduce((sum, { selected }) => sum + selected, 0);
  const seconds = timed.reduce((sum, { selected, rowsPerSecond }) => sum + selected / rowsPerSecond, 0);
  return {
    rowsPerSecond: rows && Math.ceil(rows / seconds),
    measuredIn: timed.some(({ measuredIn }) => measuredIn === 'dryRun') ? 'dryRun' : 'earlierRun',
  };
}
