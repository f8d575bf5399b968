import type { Match } from '@/contract/api/find';
import type { SourceSettings } from '@/contract/config/source';
import { isLong } from '@/contract/long-text';
import { limits } from '@/contract/limits';
import { cutImage, maskImage } from '@/core/archive/mask-image';
import { maskerFor } from '@/core/masking/masker';
import type { GuessGuard } from '@/core/triage/find/guess-guard';
import { decoded, type MaskedValue, matchesIn } from '@/core/triage/find/matches';
import type { SearchPlan } from '@/core/triage/find/search-plan';
import type { BeforeImage } from '@/outbox/batches';

/** The ids by which chunks are indexed, masked. */
function idsOf(settings: SourceSettings, plan: SearchPlan, image: BeforeImage): MaskedValue[] {
  const labels = (['messageId', 'aggregate'] as const).filter(() => !plan.isSecret);
  return [
    { field: 'id', text: image.id },
    ...labels.map((field) => ({ field, text: maskerFor(settings).field(field, image[field]) })),
  ];
}

export function matchesInIds(settings: SourceSettings, plan: SearchPlan, image: BeforeImage): Match[] {
  const { wanted } = plan;
  const isWanted = (text: string | null): boolean => text !== null && wanted.variants.includes(text);
  if (![image.id, image.messageId, image.aggregate].some(isWanted)) return [];
  return matchesIn(
    wanted,
    idsOf(settings, plan, image).filter(({ text }) => isWanted(text)),
  );
}

export function isCut({ row }: BeforeImage): boolean {
  return Object.values(row).some((text) => isLong(text) || (text?.length ?? 0) > limits.payloadShown);
}

/** A quick test that spares most rows the masking. */
function mayMention({ wanted }: SearchPlan, { row, id, messageId, aggregate }: BeforeImage): boolean {
  return [id, messageId, aggregate, ...Object.values(row)].some((text) => {
    if (text === null) return false;
    if (isLong(text)) return true;
    const lowered = decoded(text).toLowerCase();
    return wanted.spellings.some((spelling) => lowered.includes(spelling.toLowerCase()));
  });
}

export async function matchesInContents(
  settings: SourceSettings,
  plan: SearchPlan,
  image: BeforeImage,
  guard: GuessGuard,
): Promise<Match[]> {
  if (!mayMention(plan, image) || guard.isSecret()) return [];
  const stored = await cutImage(image.row, limits.payloadShown);
  const { row } = maskImage(settings, { ...image, row: stored });
  const columns = Object.entries(row).flatMap(([column, text]): MaskedValue[] => {
    const field = plan.roleOf(column);
    if (field === 'column') return text === image.id ? [] : [{ field, column, text }];
    return field === undefined || field === 'messageId' || field === 'aggregate' ? [] : [{ field, text }];
  });
  const matches = matchesIn(plan.wanted, [...idsOf(settings, plan, image), ...columns]);
  if (matches.length === 0) guard.noteMiss(Object.values(stored), Object.values(row));
  return matches;
}
