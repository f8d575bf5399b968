import { eq } from 'drizzle-orm';
import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { users } from '@/db/schema/access';
import { endAccess } from './end-access';
import { loadUser, requireSources } from './users';

export const changeUser = defineAction(accessEndpoints.changeUser, (outer, { id, role, sources, disabled }) =>
  inTransaction(outer, async (context) => {
    const { actor, store } = context;
    if (actor.type === 'user' && actor.id === id) {
      throw new ConsoleError('own-request', 'You cannot change your own account. Ask another admin.');
    }
    const before = await loadUser(context, { id });
    if (before.singleSignOn && (role !== undefined || sources !== undefined)) {
      throw new ConsoleError(
        'conflict',
        `${before.email} gets their role from their groups at the sign-in provider. Change it there.`,
      );
    }
    requireSources(context, sources);
    await store
      .update(users)
      .set({ role, sources, disabled, updatedAt: context.now() })
      .where(eq(users.id, id));
    if (disabled) await endAccess(context, id);
    await recordAudit(context, {
      action: 'user.changed',
      detail: { email: before.email, previousRole: before.role, role, sources, disabled },
    });
    return loadUser(context, { id });
  }),
);
