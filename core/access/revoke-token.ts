import { and, eq } from 'drizzle-orm';
import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction, requireUser } from '@/core/context';
import { tokens } from '@/db/schema/access';

export const revokeToken = defineAction(accessEndpoints.revokeToken, (outer, { id }) =>
  inTransaction(outer, async (context) => {
    const [revoked] = await context.store
      .delete(tokens)
      .where(and(eq(tokens.id, id), eq(tokens.userId, requireUser(context).id)))
      .returning({ name: tokens.name });
    if (!revoked) throw new ConsoleError('not-found', 'You have no such token.');
    await recordAudit(context, { action: 'token.revoked', detail: revoked });
    return {};
  }),
);
