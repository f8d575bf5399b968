import { and, eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { accounts, users } from '@/db/schema/access';
import { hashPassword, verifyPassword } from './password-hash';
import { passwordProvider } from './users';

export interface Credential {
  id: string;
  userId: string;
}

/** Hashing is slow on purpose, so call it outside a transaction, and `lockCredential` inside. */
export async function checkPassword(
  { store }: Context,
  email: string,
  password: string,
): Promise<Credential | undefined> {
  const [account] = await store
    .select({ id: accounts.id, userId: accounts.userId, hash: accounts.password })
    .from(accounts)
    .innerJoin(users, eq(users.id, accounts.userId))
    .where(and(eq(users.email, email), eq(users.disabled, false), eq(accounts.providerId, passwordProvider)));
  if (account?.hash) return (await verifyPassword(account.hash, password)) ? account : undefined;
  // Hash anyway, so that the response time does not reveal whether the account exists.
  await hashPassword(password);
  return undefined;
}

/**
 * False if the password was reset since it was checked. The lock makes a later reset wait, and then end the
 * new session.
 */
export async function lockCredential({ store }: Context, { id }: Credential): Promise<boolean> {
  const locked = await store
    .select({ id: accounts.id })
    .from(accounts)
    .where(eq(accounts.id, id))
    .for('share');
  return locked.length > 0;
}
