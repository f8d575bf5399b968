import type { SourceSettings } from '@/contract/config/source';
import type { MessageSummary } from '@/contract/message';
import { errorLineOf } from '@/core/triage/causes/cause-of';
import { maskerFor } from '@/core/masking/masker';
import type { StoredSummary } from '@/outbox/messages';

export function maskedSummary(
  settings: SourceSettings,
  { errorText, ...row }: StoredSummary,
): MessageSummary {
  const masker = maskerFor(settings);
  return {
    ...row,
    type: masker.field('type', row.type),
    aggregate: masker.field('aggregate', row.aggregate),
    errorLine: errorLineOf(settings, errorText),
  };
}
