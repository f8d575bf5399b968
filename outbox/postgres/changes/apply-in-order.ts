import { type BatchResult, joinResults } from '@/outbox/batches';

/** Goes through a batch stretch by stretch, so that new keys and times are drawn in the rows' order. */
export async function applyInOrder<Row extends { id: string; aggregate?: string | null }>(
  stretches: Row[][],
  apply: (stretch: Row[]) => Promise<BatchResult>,
): Promise<BatchResult> {
  const results: BatchResult[] = [];
  const heldUp = new Set<Row['aggregate']>();
  for (const stretch of stretches) {
    // A row must not overtake a locked one of its aggregate.
    const behind = stretch.filter(({ aggregate }) => heldUp.has(aggregate)).map(({ id }) => id);
    results.push({ rows: [], beforeImages: [], finishTimes: [], skipped: [], locked: behind });
    const ready = stretch.filter(({ aggregate }) => !heldUp.has(aggregate));
    if (ready.length === 0) continue;
    const result = await apply(ready);
    const locked = new Set(result.locked);
    for (const { id, aggregate } of ready)
      if (locked.has(id) && typeof aggregate === 'string') heldUp.add(aggregate);
    results.push(result);
  }
  return joinResults(results);
}
