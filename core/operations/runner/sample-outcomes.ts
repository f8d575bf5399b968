import { sql } from 'drizzle-orm';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { Gate } from '@/core/operations/kinds/kind';
import { doneCount, type StoredOperation } from '@/core/operations/stored-operation';
import { causeOf } from '@/core/triage/causes/cause-of';
import { operationRows } from '@/db/schema/operations';

const sampleSize = 200;
export const leastDecided = 10;

/** Ids, as they are now, of applied rows that are spread evenly over those that no person has accepted. */
async function sampleAppliedIds({ store }: Context, operation: StoredOperation): Promise<string[]> {
  const { number, acceptedThrough, applied } = operation;
  const last = doneCount(operation);
  // Skipped rows leave slices with nothing to sample, so there are more slices where more were skipped.
  const width = Math.max(
    Math.floor(Math.min(last - acceptedThrough, applied) / sampleSize),
    Math.floor(last / 50 / sampleSize),
    1,
  );
  const rows = await store.execute<{ id: string | null }>(sql`
    select (select coalesce(new_id, id) from ${operationRows}
      where operation_number = ${number} and position between slice and slice + ${width}::int - 1 and status = 'applied' limit 1) as id
    from generate_series(${acceptedThrough}::int + 1, ${last}::int, ${width}::int) slice`);
  return rows.flatMap(({ id }) => id ?? []);
}

/** Undefined unless too many of the rows that the relay has finished with are dead again. */
export async function judgeReplayedRows(
  context: Context,
  { operation, source }: Step,
): Promise<Gate | undefined> {
  const { states, pace } = source.settings;
  const ids = states.dead === undefined ? [] : await sampleAppliedIds(context, operation);
  if (ids.length < leastDecided) return undefined;
  const found = [...(await source.outbox.changes.locate(operation.changeSummary, ids, operation)).values()];
  const causes = found
    .filter(({ state }) => state === 'dead')
    .map(({ error }) => causeOf(source.settings, error).template);
  const decided =
    ids.length - found.filter(({ state }) => state === 'pending' || state === 'inFlight').length;
  if (decided < leastDecided || causes.length <= decided * pace.maxDeadShare) return undefined;
  const timesOf = (cause: string): number => causes.filter((other) => other === cause).length;
  return {
    stop: 'deadAgain',
    reason: `${causes.length} of ${countOf(decided, 'replayed row')} that were checked died again.`,
    cause: [...new Set(causes)].sort((a, b) => timesOf(b) - timesOf(a))[0],
  };
}
