import { and, eq, gt } from 'drizzle-orm';
import { includesRole } from '@/contract/roles';
import type { Actor, Context } from '@/core/context';
import { tokens, users } from '@/db/schema/access';
import { hashSecret } from './secrets';

// Both read the user afresh, so that a new role or a disabled account counts from the next request.
const person = { id: users.id, email: users.email, role: users.role };
const enabled = eq(users.disabled, false);

export async function identifyUser({ store }: Context, userId: string): Promise<Actor> {
  const [user] = await store
    .select(person)
    .from(users)
    .where(and(eq(users.id, userId), enabled));
  return user ? { type: 'user', ...user, via: 'session' } : { type: 'nobody' };
}

export async function identifyToken(context: Context, secret: string): Promise<Actor> {
  const [found] = await context.store
    .select({ owner: person, limit: tokens.role })
    .from(tokens)
    .innerJoin(users, eq(users.id, tokens.userId))
    .where(and(eq(tokens.secretHash, hashSecret(secret)), gt(tokens.expiresAt, context.now()), enabled));
  if (!found) return { type: 'nobody' };
  const { owner, limit } = found;
  return { type: 'user', ...owner, role: includesRole(owner.role, limit) ? limit : owner.role, via: 'token' };
}
