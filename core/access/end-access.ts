import { eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { withdrawApprovals } from '@/core/operations/withdraw-approvals';
import { invitations, sessions, tokens } from '@/db/schema/access';

/** Takes away all that lets a person act without signing in again. Call it in a transaction. */
export async function endAccess(context: Context, userId: string): Promise<void> {
  for (const table of [sessions, tokens, invitations])
    await context.store.delete(table).where(eq(table.userId, userId));
  await withdrawApprovals(context, userId);
}
