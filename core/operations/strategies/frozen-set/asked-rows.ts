import type { SourceSettings } from '@/contract/config/source';
import { selectedCauses } from '@/contract/operation';
import { rewriteContent, type Rewritten } from '@/core/operations/content/rewrite-content';
import type { AskedRow } from '@/core/operations/dry-run/freeze';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { Candidate } from '@/outbox/changes';
import { overtakenReason } from './overtaken';

/** The candidates that have one of the selection's causes, if it names any. A cause is worked out here, not in the source. */
export async function* askedRows(
  settings: SourceSettings,
  operation: StoredOperation,
  pages: AsyncIterable<Candidate[]>,
  overtakenIds?: Set<string>,
): AsyncIterable<
  (AskedRow & Pick<Candidate, 'largeValueBytes' | 'isMisdated'> & { rewritten?: Rewritten })[]
> {
  const { state, selection } = operation;
  const causes = selectedCauses(selection);
  const hasCauses = state === 'dead' || state === 'retrying';
  for await (const page of pages) {
    const rows = [];
    for (const {
      id,
      version,
      aggregate,
      bytes,
      largeValueBytes,
      type,
      createdAt,
      isMisdated,
      error,
      content,
      leftOut: excluded,
    } of page) {
      const cause = hasCauses ? causeOf(settings, error) : undefined;
      if (causes && !causes.includes(cause?.id ?? '')) continue;
      const result = content && rewriteContent(settings, operation, content);
      const [rewritten, misfit] = typeof result === 'string' ? [undefined, result] : [result, undefined];
      const leftOut = excluded ?? misfit ?? (overtakenIds?.has(id) ? overtakenReason : null);
      rows.push({
        id,
        version,
        aggregate,
        // The stored size may be compressed, and a batch holds the texts themselves.
        bytes: Math.max(bytes, rewritten?.after.payload?.length ?? 0),
        rewritten,
        largeValueBytes,
        type,
        createdAt,
        isMisdated,
        cause: cause?.template,
        leftOut,
        originBatchId: null,
      });
    }
    yield rows;
  }
}
