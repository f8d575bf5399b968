import type { Image } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import { isLong, startOf, type StoredText } from '@/contract/long-text';
import { maskerFor } from '@/core/masking/masker';
import type { BeforeImage } from '@/outbox/batches';

/** The first characters of each column's text. */
export async function cutImage(image: Image, length: number): Promise<Image<string | null>> {
  const columns = [];
  for (const [name, text] of Object.entries(image))
    columns.push([name, await startOf(text, length)] as const);
  return Object.fromEntries(columns);
}

/** Before-images are stored whole, and masked on the way out. */
export function maskImage<Text extends StoredText>(
  settings: SourceSettings,
  image: BeforeImage<Text>,
): BeforeImage<Text> {
  const masker = maskerFor(settings);
  const row = Object.entries(image.row).map(
    ([name, text]) =>
      [name, (isLong(text) ? masker.longColumn(name, text) : masker.column(name, text)) as Text] as const,
  );
  const label = (name: 'messageId' | 'aggregate' | 'type'): string | null => masker.field(name, image[name]);
  return {
    ...image,
    messageId: label('messageId'),
    aggregate: label('aggregate'),
    type: label('type'),
    row: Object.fromEntries(row),
  };
}
