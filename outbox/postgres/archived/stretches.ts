import type { ResentTarget } from '@/outbox/batches';

const shapeOf = ({ image }: ResentTarget): string | undefined =>
  image && JSON.stringify(Object.keys(image.row));

/** Stretches of rows that are all in the table, or all archived with the same columns. */
export function stretchesOf(targets: ResentTarget[]): ResentTarget[][] {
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
