import type { ArchivedMessage } from '@/contract/api/retention';
import type { SourceSettings } from '@/contract/config/source';
import { limits } from '@/contract/limits';
import type { State } from '@/contract/states';
import { cutImage, maskImage } from '@/core/archive/mask-image';
import type { BeforeImage } from '@/outbox/batches';

/** An archived row as a search gives it: masked, and cut short. */
export async function showImage(
  settings: SourceSettings,
  image: BeforeImage,
  { operation, archivedAt, state }: { operation: string; archivedAt: Date; state: State },
): Promise<Omit<ArchivedMessage, 'matches'>> {
  const { messageId, ...shown } = maskImage(settings, {
    ...image,
    row: await cutImage(image.row, limits.valueShown),
  });
  return { ...shown, operation, state, archivedAt: archivedAt.toISOString() };
}
