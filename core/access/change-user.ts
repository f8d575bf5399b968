import { eq } from 'drizzle-orm';
import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { invitations, sessions, tokens, users } from '@/db/schema/access';
import { loadUser } from './users';

export const changeUser = defineAction(accessEndpoints.changeUser, (outer, { id, role, disabled }) =>
  inTransaction(outer, async (context) => {
    const { actor, store } = context;
    if (actor.type === 'user' && actor.id === id) {
      throw new ConsoleError('own-request', 'You cannot change your own account. Ask another admin.');
    }
    const before = await loadUser(context, { id });
    await store.update(users).set({ role, disabled, updatedAt: context.now() }).where(eq(users.id, id));
    if (disabled) {
      for (const table of [sessions, tokens, invitations])
        await store.delete(table).where(eq(table.userId, id));
    }
    await recordAudit(context, {
      action: 'user.changed',
      detail: { email: before.email, previousRole: before.role, role, disabled },
    });
    return loadUser(context, { id });
  }),
);
