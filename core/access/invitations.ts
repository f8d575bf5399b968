import { and, eq, gt } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { invitations } from '@/db/schema/access';
import { hashSecret, newSecret } from './secrets';
import { hasActiveAdmin } from './users';

const lifetimeMs = 3 * day;

/** Returns the link. A user's earlier links stop working. */
export async function issueInvitation(context: Context, userId: string | null): Promise<string> {
  const code = newSecret();
  if (userId) await context.store.delete(invitations).where(eq(invitations.userId, userId));
  const expiresAt = new Date(context.now().getTime() + lifetimeMs);
  await context.store.insert(invitations).values({ codeHash: hashSecret(code), userId, expiresAt });
  // After the #, so that the code stays out of proxies' logs.
  return `${context.publicUrl}/welcome#${code}`;
}

/** The link that makes the first admin; undefined once there is one. */
export async function inviteFirstAdmin(context: Context): Promise<string | undefined> {
  return (await hasActiveAdmin(context)) ? undefined : issueInvitation(context, null);
}

export async function loadInvitation(
  context: Context,
  code: string,
): Promise<typeof invitations.$inferSelect> {
  const [invitation] = await context.store
    .select()
    .from(invitations)
    .where(and(eq(invitations.codeHash, hashSecret(code)), gt(invitations.expiresAt, context.now())));
  if (!invitation || (invitation.userId === null && (await hasActiveAdmin(context)))) {
    throw new ConsoleError(
      'not-found',
      'This link has been used or has expired. Ask an admin for a new one.',
    );
  }
  return invitation;
}
