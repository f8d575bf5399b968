import { randomUUID } from 'node:crypto';
import { and, eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { accounts, sessions } from '@/db/schema/access';
import { hashPassword } from './password-hash';
import { passwordProvider as providerId } from './users';

/** Also ends the user's sessions, which whoever knew the old password may hold. */
export async function setPassword({ store }: Context, userId: string, password: string): Promise<void> {
  const hash = await hashPassword(password);
  await store.delete(accounts).where(and(eq(accounts.userId, userId), eq(accounts.providerId, providerId)));
  await store.delete(sessions).where(eq(sessions.userId, userId));
  await store
    .insert(accounts)
    .values({ id: randomUUID(), userId, accountId: userId, providerId, password: hash });
}
