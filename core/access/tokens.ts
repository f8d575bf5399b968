import type { Token } from '@/contract/api/access';
import { parseDuration } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { highestRole, includesRole, roleOn } from '@/contract/roles';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction, type UserActor } from '@/core/context';
import { tokens } from '@/db/schema/access';
import { hashSecret, newSecret } from './secrets';

export function presentToken({
  id,
  name,
  role,
  sources,
  createdAt,
  expiresAt,
}: Omit<typeof tokens.$inferSelect, 'secretHash' | 'userId'>): Token {
  return { id, name, role, sources, createdAt: createdAt.toISOString(), expiresAt: expiresAt.toISOString() };
}

export async function issueToken(
  outer: Context,
  owner: Pick<UserActor, 'id' | 'email' | 'role' | 'sources' | 'sourceRoles'>,
  { name, role, sources, expiresIn }: Pick<Token, 'name' | 'role' | 'sources'> & { expiresIn: string },
): Promise<{ token: Token; secret: string }> {
  if (!includesRole(highestRole(owner), role))
    throw new ConsoleError(
      'forbidden',
      `A token cannot have more than its owner's role, ${highestRole(owner)}.`,
    );
  const beyond = sources?.find((name) => {
    const source = outer.sources.get(name) ?? outer.groups.get(name);
    return !source || !roleOn(owner, source);
  });
  if (beyond !== undefined)
    throw new ConsoleError('not-found', `${owner.email} has no source named ${beyond}.`);

  const secret = `oc_${newSecret()}`;
  const createdAt = outer.now();
  const expiresAt = new Date(createdAt.getTime() + (parseDuration(expiresIn) ?? 0));
  const token = { id: crypto.randomUUID(), name, role, sources, createdAt, expiresAt };
  return inTransaction(outer, async (context) => {
    await context.store.insert(tokens).values({ ...token, userId: owner.id, secretHash: hashSecret(secret) });
    await recordAudit(context, {
      action: 'token.created',
      detail: { owner: owner.email, name, role, sources, expiresAt },
    });
    return { token: presentToken(token), secret };
  });
}
