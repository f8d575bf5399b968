import type { HoldFilter } from '@/contract/api/retention';
import type { BeforeImage } from '@/outbox/batches';

/** A time that cannot be compared counts as inside the range: a hold errs on the side of keeping. */
export function isHeld(image: BeforeImage, { aggregate, type, from, to }: HoldFilter): boolean {
  const createdAt = Date.parse(image.createdAt ?? '');
  const isOutside = createdAt < Date.parse(from ?? '') || createdAt > Date.parse(to ?? '');
  return (
    (aggregate === null || image.aggregate === aggregate) &&
    (type === null || image.type === type) &&
    !isOutside
  );
}
