import { and, eq, gt } from 'drizzle-orm';
import { narrowerScope } from '@/contract/roles';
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
  const { role, sources, sourceRoles } = narrowerScope(
    found.token,
    found.owner,
    (name) => context.sources.get(name)?.group,
  );
  return { type: 'user', ...found.owner, role, sources: sources ?? undefined, sourceRoles, via: 'token' };
}
