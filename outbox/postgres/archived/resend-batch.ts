import { type BatchResult, joinResults, type ResentTarget } from '@/outbox/batches';

const shapeOf = ({ image }: ResentTarget): string | undefined =>
  image && JSON.stringify(Object.keys(image.row));

/** Stretches of rows that are all in the table, or all archived with the same columns. */
function stretchesOf(targets: ResentTarget[]): ResentTarget[][] {
  const stretches: ResentTarget[][] = [];
  let lastShape: string | null | undefined = null;
  for (const target of targets) {
    const shape = shapeOf(target);
    if (shape === lastShape) stretches.at(-1)?.push(target);
    else stretches.push([target]);
    lastShape = shape;
  }
  return stretches;
}

/** Goes through a batch stretch by stretch, so that new keys and times are drawn in the rows' order. */
export async function applyInOrder(
  targets: ResentTarget[],
  apply: (stretch: ResentTarget[]) => Promise<BatchResult>,
): Promise<BatchResult> {
  const results: BatchResult[] = [];
  const heldUp = new Set<string | null>();
  for (const stretch of stretchesOf(targets)) {
    // A row must not overtake a locked one of its aggregate.
    const behind = stretch.filter(({ aggregate }) => heldUp.has(aggregate)).map(({ id }) => id);
    results.push({ rows: [], beforeImages: [], skipped: [], locked: behind });
    const ready = stretch.filter(({ aggregate }) => !heldUp.has(aggregate));
    if (ready.length === 0) continue;
    const result = await apply(ready);
    const locked = new Set(result.locked);
    for (const { id, aggregate } of ready) if (locked.has(id) && aggregate !== null) heldUp.add(aggregate);
    results.push(result);
  }
  return joinResults(results);
}
