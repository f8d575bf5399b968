import { and, eq } from 'drizzle-orm';
import { retentionEndpoints } from '@/contract/api/retention';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction, requireSource } from '@/core/context';
import { auditDetailOf } from '@/core/protection/holds';
import { holds } from '@/db/schema/retention';

export const liftHold = defineAction(retentionEndpoints.liftHold, (outer, { name, id, reason }) =>
  inTransaction(outer, async (context) => {
    const source = requireSource(context, name);
    const [lifted] = await context.store
      .delete(holds)
      .where(and(eq(holds.sourceId, source.id), eq(holds.id, id)))
      .returning();
    if (!lifted) throw new ConsoleError('not-found', `The source ${name} has no hold ${id}.`);
    await recordAudit(context, {
      action: 'hold.lifted',
      source: name,
      reason,
      detail: auditDetailOf(source, lifted),
    });
    return {};
  }),
);
