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
    const source = requireSource(context, name).name;
    const [lifted] = await context.store
      .delete(holds)
      .where(and(eq(holds.source, source), eq(holds.id, id)))
      .returning();
    if (!lifted) throw new ConsoleError('not-found', `The source ${source} has no hold ${id}.`);
    await recordAudit(context, {
      action: 'hold.lifted',
      source,
      reason,
      detail: auditDetailOf(context, lifted),
    });
    return {};
  }),
);
