import { type Figure, unknownFigure } from '@/contract/figure';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { Group } from '@/core/sources/source';

/** `figures` has none for a member that could not be read. */
export function sumOverMembers(
  { now }: Context,
  { problems }: Group,
  figures: (Figure | undefined)[],
): Figure {
  const known = figures.flatMap((figure) => (typeof figure?.value === 'number' ? [figure] : []));
  const missing = figures.length - known.length;
  const gap = missing > 0 ? `${countOf(missing, 'member')} could not be counted.` : problems[0];
  if (known.length === 0) return unknownFigure(gap ?? 'The group has no members.');
  const sum = { value: known.reduce((all, { value }) => all + (value ?? 0), 0), at: now().toISOString() };
  if (gap) return { ...sum, quality: 'atLeast', reason: gap };
  const { quality = 'exact', reason } = known.find((figure) => figure.quality !== 'exact') ?? {};
  return { ...sum, quality, reason };
}
