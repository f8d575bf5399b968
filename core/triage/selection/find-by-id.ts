import { parseFilter } from '@/contract/filter/parse-filter';
import { maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import type { StoredSummary } from '@/outbox/messages';
import { unlessTimedOut } from '@/outbox/source-error';
import { statementMsOf } from './selection';

const mostFound = 10;

/**
 * Where a filter is nothing but an id, the messages that have it as their key or their message id, in any state.
 * The two are looked up separately, so that a message id with no index cannot hold up the key.
 */
export async function findById(
  source: Source,
  q: string,
  keyOf = (id: string): string | undefined => id,
): Promise<StoredSummary[]> {
  const term = parseFilter(q);
  if (term.kind !== 'term' || ![undefined, 'id', 'messageId'].includes(term.field)) return [];
  const masker = maskerFor(source.settings);
  const mayBeMessageId =
    /\d/.test(term.value) && !masker.hides('messageId') && !masker.hidesBelow('messageId');
  const ways = [
    ...(term.field === 'messageId' ? [] : ['id' as const]),
    ...(term.field !== 'id' && mayBeMessageId ? ['messageId' as const] : []),
  ];

  const options = { most: mostFound, timeoutMs: statementMsOf(source.settings) };
  for (const by of ways) {
    const value = by === 'id' ? keyOf(term.value) : term.value;
    if (value === undefined) continue;
    const found = await unlessTimedOut(source.outbox.messages.find(by, [value], options));
    if (found?.length) return found;
  }
  return [];
}
