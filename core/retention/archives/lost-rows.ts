import type { ChunkProblem, LostRows } from '@/contract/archive';
import type { Context } from '@/core/context';
import { readRecord } from '@/core/operations/batches/batch-records';

const naturalOrder = new Intl.Collator('en', { numeric: true }).compare;

/** The batch's record has the ids of the rows that its chunk held. */
export async function readLostRows(
  context: Context,
  operation: string,
  batch: number,
  problem: ChunkProblem,
): Promise<LostRows> {
  const ids = (await readRecord(context, batch))?.rows.map(({ id }) => id) ?? [];
  return { operation, batch, problem, rows: ids.length, ids: ids.sort(naturalOrder) };
}
