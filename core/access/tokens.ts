import type { Token } from '@/contract/api/access';
import { parseDuration } from '@/contract/duration';
import type { Role } from '@/contract/roles';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { tokens } from '@/db/schema/access';
import { hashSecret, newSecret } from './secrets';

export function presentToken({
  id,
  name,
  role,
  createdAt,
  expiresAt,
}: Omit<typeof tokens.$inferSelect, 'secretHash' | 'userId'>): Token {
  return { id, name, role, createdAt: createdAt.toISOString(), expiresAt: expiresAt.toISOString() };
}

export function issueToken(
  outer: Context,
  owner: { id: string; email: string },
  { name, role, expiresIn }: { name: string; role: Role; expiresIn: string },
): Promise<{ token: Token; secret: string }> {
  const secret = `oc_${newSecret()}`;
  const createdAt = outer.now();
  const expiresAt = new Date(createdAt.getTime() + (parseDuration(expiresIn) ?? 0));
  const token = { id: crypto.randomUUID(), name, role, createdAt, expiresAt };
  return inTransaction(outer, async (context) => {
    await context.store.insert(tokens).values({ ...token, userId: owner.id, secretHash: hashSecret(secret) });
    await recordAudit(context, {
      action: 'token.created',
      detail: { owner: owner.email, name, role, expiresAt },
    });
    return { token: presentToken(token), secret };
  });
}
