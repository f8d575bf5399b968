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
  // The code goes after the #, which browsers do not send, so it stays out of proxies' logs.
  return `${context.publicUrl}/welcome#${code}`;
}

export function requirePasswords({ config }: Context): void {
  if (!config.signIn.passwords)
    throw new ConsoleError('not-supported', 'Passwords are switched off here. Use single sign-on.');
}

export async function needsFirstAdmin(context: Context): Promise<boolean> {
  return context.config.signIn.passwords && !(await hasActiveAdmin(context));
}

/** The link that makes the first admin; undefined once there is one. */
export async function inviteFirstAdmin(context: Context): Promise<string | undefined> {
  return (await needsFirstAdmin(context)) ? issueInvitation(context, null) : undefined;
}

export async function loadInvitation(
  context: Context,
  code: string,
): Promise<typeof invitations.$inferSelect> {
  requirePasswords(context);
  const [invitation] = await context.store
    .select()
    .from(invitations)
    .where(and(eq(invitations.codeHash, hashSecret(code)), gt(invitations.expiresAt, context.now())));
  if (invitation && (invitation.userId !== null || !(await hasActiveAdmin(context)))) return invitation;
  const remedy = (await hasActiveAdmin(context))
    ? 'Ask an admin for a new one.'
    : 'There is no admin yet: copy the whole link that the console printed when it started, or restart it to get a new one.';
  throw new ConsoleError('not-found', `This link has been used, has expired or is incomplete. ${remedy}`);
}
