// A person is read for each request, so that a new role or a disabled account counts from the next request.
import { and, eq, type SQL } from 'drizzle-orm';
import { users } from '@/db/schema/access';
import type { Context, UserActor } from './context';

export const actorColumns = {
  id: users.id,
  email: users.email,
  role: users.role,
  sources: users.sources,
  sourceRoles: users.sourceRoles,
};

export async function findActor(
  { store }: Context,
  ...conditions: (SQL | undefined)[]
): Promise<UserActor | undefined> {
  const [user] = await store
    .select(actorColumns)
    .from(users)
    .where(and(eq(users.disabled, false), ...conditions));
  return user && { type: 'user', ...user, sources: user.sources ?? undefined, via: 'session' };
}

/** A person as they stand now; undefined if they are disabled or missing. */
export function actorFor(context: Context, userId: string): Promise<UserActor | undefined> {
  return findActor(context, eq(users.id, userId));
}
