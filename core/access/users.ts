import { randomUUID } from 'node:crypto';
import { and, eq, type SQL, sql } from 'drizzle-orm';
import type { User } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import type { Role } from '@/contract/roles';
import type { Context } from '@/core/context';
import { accounts, users } from '@/db/schema/access';

const hasAccount = sql<boolean>`${users.id} in (select user_id from ${accounts})`;

export async function findUsers({ store }: Context, where?: SQL): Promise<User[]> {
  const rows = await store.select({ user: users, hasAccount }).from(users).where(where).orderBy(users.email);
  return rows.map(({ user: { id, email, role, disabled, createdAt }, hasAccount }) => ({
    id,
    email,
    role,
    status: disabled ? 'disabled' : hasAccount ? 'active' : 'invited',
    createdAt: createdAt.toISOString(),
  }));
}

export async function loadUser(context: Context, by: { id: string } | { email: string }): Promise<User> {
  const [user] = await findUsers(
    context,
    'id' in by ? eq(users.id, by.id) : eq(users.email, by.email.toLowerCase()),
  );
  if (!user) throw new ConsoleError('not-found', `There is no user ${'id' in by ? by.id : by.email}.`);
  return user;
}

export async function insertUser(context: Context, email: string, role: Role): Promise<User> {
  const [inserted] = await context.store
    .insert(users)
    .values({ id: randomUUID(), name: email, email, role, createdAt: context.now() })
    .onConflictDoNothing()
    .returning({ id: users.id });
  if (!inserted) throw new ConsoleError('conflict', `${email} has an account already.`);
  return loadUser(context, inserted);
}

export async function hasActiveAdmin(context: Context): Promise<boolean> {
  const admins = await findUsers(
    context,
    and(eq(users.role, 'admin'), eq(users.disabled, false), hasAccount),
  );
  return admins.length > 0;
}
