import type { Receipt } from '@/contract/api/operations';
import { isConsoleError } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { readChunk } from '@/core/archive/chunks';
import type { Context } from '@/core/context';
import { listSettledBatches } from '@/core/operations/batches/batch-records';
import { sourceOf, type StoredOperation } from '@/core/operations/stored-operation';

/** How many of a replay's messages each inbox has. The ids come from the before-images, since a relay may delete its rows. */
export async function countConsumed(
  context: Context,
  operation: StoredOperation,
): Promise<Receipt['consumed']> {
  const source = sourceOf(context, operation);
  const inboxes = kindTraits[operation.kind].followsDelivery ? Object.entries(source.settings.inboxes) : [];
  const batches = inboxes.length > 0 ? await listSettledBatches(context, operation) : [];
  const counts: Receipt['consumed'] = [];
  for (const [inbox, settings] of batches.length > 0 ? inboxes : []) {
    try {
      const count = await source.outbox.reconciliation.readInbox(settings, async (findConsumed) => {
        let found = 0;
        for (const { id } of batches) {
          const messageIds = (await readChunk(context, id)).map((image) => image.messageId ?? image.id);
          found += (await findConsumed(messageIds)).size;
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
