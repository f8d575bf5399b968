import { randomUUID } from 'node:crypto';
import { and, eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { accounts, sessions } from '@/db/schema/access';
import { hashPassword } from './password-hash';
import { passwordProvider as providerId } from './users';

export async function storePassword({ store }: Context, userId: string, password: string): Promise<void> {
  const hash = await hashPassword(password);
  await store.delete(accounts).where(and(eq(accounts.userId, userId), eq(accounts.providerId, providerId)));
  await store
    .insert(accounts)
    .values({ id: randomUUID(), userId, accountId: userId, providerId, password: hash });
}

/** Also ends the user's sessions, which whoever knew the old password may hold. */
export async function setPassword(context: Context, userId: string, password: string): Promise<void> {
  await storePassword(context, userId, password);
  await context.store.delete(sessions).where(eq(sessions.userId, userId));
}
