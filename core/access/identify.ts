import { and, eq, gt, type SQL } from 'drizzle-orm';
import { includesRole } from '@/contract/roles';
import type { Actor, Context, UserActor } from '@/core/context';
import { tokens, users } from '@/db/schema/access';
import { hashSecret } from './secrets';
import { usesSingleSignOn } from './users';

// Each reads the user afresh, so that a new role or a disabled account counts from the next request.
const person = { id: users.id, email: users.email, role: users.role, sources: users.sources };
const enabled = eq(users.disabled, false);

async function findActor(
  { store }: Context,
  ...conditions: (SQL | undefined)[]
): Promise<UserActor | undefined> {
  const [user] = await store
    .select(person)
    .from(users)
    .where(and(enabled, ...conditions));
  return user && { type: 'user', ...user, sources: user.sources ?? undefined, via: 'session' };
}

/** A person as they stand now; undefined if they are disabled or missing. */
export function actorFor(context: Context, userId: string): Promise<UserActor | undefined> {
  return findActor(context, eq(users.id, userId));
}

/** The holder of a session. Switching passwords off ends the sessions that were begun with one. */
export async function identifyUser(context: Context, userId: string): Promise<Actor> {
  const allowedWay = context.config.signIn.passwords ? undefined : usesSingleSignOn;
  return (await findActor(context, eq(users.id, userId), allowedWay)) ?? { type: 'nobody' };
}

/** A token has what both it and its owner have. */
export async function identifyToken(context: Context, secret: string): Promise<Actor> {
  const [found] = await context.store
    .select({ owner: person, token: { role: tokens.role, sources: tokens.sources } })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(and(eq(tokens.secretHash, hashSecret(secret)), gt(tokens.expiresAt, context.now()), enabled));
  if (!found) return { type: 'nobody' };
  const { owner, token } = found;
  return {
    type: 'user',
    ...owner,
    role: includesRole(owner.role, token.role) ? token.role : owner.role,
    sources:
      token.sources?.filter((name) => owner.sources?.includes(name) ?? true) ?? owner.sources ?? undefined,
    via: 'token',
  };
}
