import type { SourceSettings } from '@/contract/config/source';
import { maskerFor } from '@/core/triage/masking/masker';
import type { BeforeImage } from '@/outbox/changes/steps';

/** Before-images are stored whole, and masked on the way out. `longest` cuts each column's text. */
export function maskImage(settings: SourceSettings, image: BeforeImage, longest?: number): BeforeImage {
  const masker = maskerFor(settings);
  const row = Object.entries(image.row).map(
    ([name, text]) => [name, masker.column(name, text && text.slice(0, longest).toWellFormed())] as const,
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
