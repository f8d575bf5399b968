import { healthEndpoints } from '@/contract/api/health';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction, requireSource } from '@/core/context';
import { readRequests } from '@/db/schema/health';

/** The source's own sampler does the reading, on whichever replica it runs. Requests at the same time get one reading. */
export const readNow = defineAction(healthEndpoints.readNow, async (context, { name }) => {
  const { id: sourceId } = requireSource(context, name);
  const requestedAt = context.now().toISOString();
  await inTransaction(context, async (transaction) => {
    await transaction.store.insert(readRequests).values({ sourceId }).onConflictDoNothing();
    await recordAudit(transaction, { action: 'source.read-now', source: name });
  });
  return { requestedAt };
});
