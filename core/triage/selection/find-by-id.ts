import { parseFilter } from '@/contract/filter/parse-filter';
import { maskerFor } from '@/core/masking/masker';
import { hasId, hasText } from '@/outbox/postgres/messages/conditions';
import { type ListedScope, narrowed, scopesOf } from '@/outbox/postgres/messages/scopes';
import { readSummaries, type StoredSummary } from '@/outbox/postgres/messages/summaries';
import type { Source } from '@/outbox/source';
import { unlessTimedOut } from '@/outbox/source-error';
import { statementMsOf } from './selection';

const mostFound = 10;

/**
 * Where a filter is nothing but an id, the messages that have it as their key or their message id, in any state.
 * The two are asked apart, so that a message id with no index cannot hold up the key.
 */
export async function findById(source: Source, q: string): Promise<StoredSummary[]> {
  const term = parseFilter(q);
  if (term.kind !== 'term' || ![undefined, 'id', 'messageId'].includes(term.field)) return [];
  const byKey = (scope: ListedScope): ListedScope => narrowed(scope, hasId(scope.table, term.value));
  const byMessageId = (scope: ListedScope): ListedScope | undefined =>
    scope.columns.messageId && narrowed(scope, hasText(scope.table, scope.columns.messageId, term.value));
  const masker = maskerFor(source.settings);
  const mayBeMessageId =
    /\d/.test(term.value) && !masker.hides('messageId') && !masker.hidesBelow('messageId');
  const ways = [
    ...(term.field === 'messageId' ? [] : [byKey]),
    ...(term.field !== 'id' && mayBeMessageId ? [byMessageId] : []),
  ];

  for (const narrow of ways) {
    const reading = source.read(
      async (transaction, mapping) => {
        const found = [];
        for (const scope of scopesOf(mapping, undefined).map(narrow))
          if (scope) found.push(...(await readSummaries(transaction, scope, mostFound)));
        return found;
      },
      { statementMs: statementMsOf(source) },
    );
    const found = await unlessTimedOut(reading);
    if (found?.length) return found;
  }
  return [];
}
