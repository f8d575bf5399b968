import type { Receipt } from '@/contract/api/operations';
import { isConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { readChunk } from '@/core/archive/chunks';
import { type Context, requireSource } from '@/core/context';
import { listSettledBatches } from '@/core/operations/batches/batch-records';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readElsewhere } from '@/core/reconciliation/read-elsewhere';
import { readConsumed } from '@/outbox/postgres/reconciliation/inbox';

/** How many of a replay's messages each inbox has. The ids come from the before-images, since a relay may delete its rows. */
export async function countConsumed(
  context: Context,
  operation: StoredOperation,
): Promise<Receipt['consumed']> {
  const source = requireSource(context, operation.source);
  const inboxes = kindTraits[operation.kind].followsDelivery ? Object.entries(source.settings.inboxes) : [];
  const batches = inboxes.length > 0 ? await listSettledBatches(context, operation) : [];
  const counts: Receipt['consumed'] = [];
  for (const [inbox, settings] of batches.length > 0 ? inboxes : []) {
    try {
      const count = await readElsewhere(source, settings, async (transaction) => {
        let found = 0;
        for (const { id } of batches) {
          const messageIds = (await readChunk(context, id)).map((image) => image.messageId ?? image.id);
          found += (await readConsumed(transaction, settings, messageIds)).size;
        }
        return found;
      });
      counts.push({ inbox, count });
    } catch (error) {
      if (!isConsoleError(error)) throw error;
      counts.push({ inbox, count: null });
    }
  }
  return counts;
}
