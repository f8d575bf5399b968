import { randomUUID } from 'node:crypto';
import { and, eq, isNull, type SQL, sql } from 'drizzle-orm';
import type { User } from '@/contract/api/access';
import { ConsoleError, invalidFields } from '@/contract/errors';
import { includesRole, type Role, roleOn, type Scope } from '@/contract/roles';
import { type Context } from '@/core/context';
import { accounts, users } from '@/db/schema/access';
import { requireSourceOrGroup } from '@/core/sources/groups';

const hasAccount = sql<boolean>`${users.id} in (select user_id from ${accounts})`;

/** The `providerId` of an account with a password. A single sign-on account has its issuer there instead. */
export const passwordProvider = 'credential';
export const usesSingleSignOn = sql<boolean>`${users.id} in (select user_id from ${accounts} where provider_id <> ${passwordProvider})`;

export async function findUsers({ store }: Context, where?: SQL): Promise<User[]> {
  const rows = await store
    .select({ user: users, hasAccount, singleSignOn: usesSingleSignOn })
    .from(users)
    .where(where)
    .orderBy(users.email);
  return rows.map(
    ({
      user: { id, email, role, sources, sourceRoles, providerSubject, disabled, createdAt },
      hasAccount,
      singleSignOn,
    }) => ({
      id,
      email,
      role,
      sources,
      sourceRoles,
      singleSignOn,
      providerSubject,
      status: disabled ? 'disabled' : hasAccount ? 'active' : 'invited',
      createdAt: createdAt.toISOString(),
    }),
  );
}

export async function loadUser(context: Context, by: { id: string } | { email: string }): Promise<User> {
  const [user] = await findUsers(
    context,
    'id' in by ? eq(users.id, by.id) : eq(users.email, by.email.trim().toLowerCase()),
  );
  if (!user) throw new ConsoleError('not-found', `There is no user ${'id' in by ? by.id : by.email}.`);
  return user;
}

export async function insertUser(
  context: Context,
  email: string,
  role: Role,
  sources: string[] | null = null,
  sourceRoles: User['sourceRoles'] = {},
): Promise<User> {
  const [inserted] = await context.store
    .insert(users)
    .values({ id: randomUUID(), name: email, email, role, sources, sourceRoles, createdAt: context.now() })
    .onConflictDoNothing()
    .returning({ id: users.id });
  if (!inserted) throw new ConsoleError('conflict', `${email} has an account already.`);
  return loadUser(context, inserted);
}

export async function hasActiveAdmin(context: Context): Promise<boolean> {
  const admins = await findUsers(
    context,
    and(eq(users.role, 'admin'), isNull(users.sources), eq(users.disabled, false), hasAccount),
  );
  return admins.length > 0;
}

/** Throws for an unknown source, or a misspelt name would silently give a role on nothing. */
export function requireSources(context: Context, names: string[] | null | undefined): void {
  for (const name of names ?? []) requireSourceOrGroup(context, name);
}

/** The highest role counts, so one that was meant to restrict a person would silently do nothing. */
export function checkSourceRoles(context: Context, scope: Scope): void {
  for (const [name, role] of Object.entries(scope.sourceRoles ?? {})) {
    const held = roleOn(scope, requireSourceOrGroup(context, name));
    if (held && !includesRole(role, held))
      throw invalidFields({
        path: 'sourceRoles',
        problem: `${role} on ${name} would change nothing, because they are ${held} there. Remove it, or lower the other role.`,
      });
  }
}
