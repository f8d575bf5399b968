import { eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { withdrawApprovals } from '@/core/operations/withdraw-approvals';
import { invitations, sessions, tokens } from '@/db/schema/access';

/** Deletes a user's sessions, tokens and one-time links, and withdraws their approvals. Call it in a transaction. */
export async function endAccess(context: Context, userId: string): Promise<void> {
  for (const table of [sessions, tokens, invitations])
    await context.store.delete(table).where(eq(table.userId, userId));
  await withdrawApprovals(context, userId);
}
