import { healthEndpoints } from '@/contract/api/health';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { membersOf } from '@/core/sources/source';
import { readRequests } from '@/db/schema/health';

/** The source's own sampler does the reading, on whichever replica it runs. Requests at the same time get one reading. */
export const readNow = defineAction(healthEndpoints.readNow, async (context, { name }) => {
  const requests = membersOf(requireSourceOrGroup(context, name)).map(({ id }) => ({ sourceId: id }));
  const requestedAt = context.now().toISOString();
  await inTransaction(context, async (transaction) => {
    if (requests.length > 0)
      await transaction.store.insert(readRequests).values(requests).onConflictDoNothing();
    await recordAudit(transaction, { action: 'source.read-now', source: name });
  });
  return { requestedAt };
});
