import type { FoundMessages } from '@/contract/api/messages';
import { limits } from '@/contract/limits';
import { maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import { maskedSummary } from '@/core/triage/message/summary';
import { unlessTimedOut } from '@/outbox/source-error';
import { fieldLabels, idFields, type SearchPlan } from './search-plan';

/** Each id has a statement and a share of the time to itself, so that one with no index cannot hold up the others. */
export async function findInIds(
  { settings, outbox }: Source,
  plan: SearchPlan,
  keyOf = (id: string): string | undefined => id,
): Promise<FoundMessages> {
  const masker = maskerFor(settings);
  const { variants, text } = plan.wanted;
  // Whether a value with masked parts is equal to a guess is left to the search of contents, which masks it first.
  const fields = idFields.filter((field) => plan.fields.includes(field) && !masker.hidesBelow(field));
  const ways = ['id' as const, ...fields];
  const deadline = performance.now() + settings.searchTimeout;
  const found = new Map<string, FoundMessages['items'][number]>();
  const notSearched = [...plan.notSearched];

  for (const [index, field] of ways.entries()) {
    const timeoutMs = Math.max((deadline - performance.now()) / (ways.length - index), 1);
    // Another case of the text could be masked where the text is not.
    const values =
      field === 'id'
        ? variants.flatMap((value) => keyOf(value) ?? [])
        : variants.filter((value) => masker.field(field, value) === value);
    const rows = await unlessTimedOut(
      outbox.messages.find(field, values, { most: limits.matchesListed + 1, timeoutMs }),
    );
    if (!rows)
      notSearched.push(
        `Looking it up by ${field === 'id' ? 'id' : fieldLabels[field]} ran out of time. An index on that column makes it quick.`,
      );
    for (const row of rows ?? []) {
      const key = `${row.state} ${row.id}`;
      const item = found.get(key) ?? { ...maskedSummary(settings, row), matches: [] };
      const value = (field === 'id' || field === 'aggregate' ? item[field] : null) ?? text;
      item.matches[field === 'id' ? 'push' : 'unshift']({ field, place: field, value, whole: true });
      found.set(key, item);
    }
  }
  const items = [...found.values()].slice(0, limits.matchesListed);
  return { items, more: found.size > items.length, nextCursor: null, notSearched };
}
