import { and, eq, gt } from 'drizzle-orm';
import { includesRole } from '@/contract/roles';
import { actorColumns, findActor } from '@/core/actors';
import type { Actor, Context } from '@/core/context';
import { tokens, users } from '@/db/schema/access';
import { hashSecret } from './secrets';
import { usesSingleSignOn } from './users';

/** The holder of a session. Switching passwords off ends the sessions that were begun with one. */
export async function identifyUser(context: Context, userId: string): Promise<Actor> {
  const allowedWay = context.config.signIn.passwords ? undefined : usesSingleSignOn;
  return (await findActor(context, eq(users.id, userId), allowedWay)) ?? { type: 'nobody' };
}

/** A token gets the lower of its own role and its owner's, on the sources that both may see. */
export async function identifyToken(context: Context, secret: string): Promise<Actor> {
  const [found] = await context.store
    .select({ owner: actorColumns, token: { role: tokens.role, sources: tokens.sources } })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(
      and(
        eq(tokens.secretHash, hashSecret(secret)),
        gt(tokens.expiresAt, context.now()),
        eq(users.disabled, false),
      ),
    );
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
