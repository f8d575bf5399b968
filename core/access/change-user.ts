import { eq } from 'drizzle-orm';
import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { users } from '@/db/schema/access';
import { endAccess } from './end-access';
import { checkSourceRoles, loadUser, requireSources } from './users';

export const changeUser = defineAction(accessEndpoints.changeUser, (outer, { id, ...changes }) =>
  inTransaction(outer, async (context) => {
    const { actor, store } = context;
    const { role, sources, sourceRoles, providerSubject, disabled } = changes;
    if (actor.type === 'user' && actor.id === id) {
      throw new ConsoleError('own-request', 'You cannot change your own account. Ask another admin.');
    }
    const before = await loadUser(context, { id });
    if (before.singleSignOn && (role !== undefined || sources !== undefined || sourceRoles !== undefined)) {
      throw new ConsoleError(
        'conflict',
        `${before.email} gets their role from their groups at the sign-in provider. Change it there.`,
      );
    }
    if (providerSubject && !context.config.signIn.oidc)
      throw new ConsoleError(
        'conflict',
        'Single sign-on is not set up here, so there is nothing to link to.',
      );
    requireSources(context, sources);
    checkSourceRoles(context, {
      role: role ?? before.role,
      sources: sources === undefined ? before.sources : sources,
      sourceRoles,
    });
    await store
      .update(users)
      .set({ ...changes, updatedAt: context.now() })
      .where(eq(users.id, id));
    if (disabled) await endAccess(context, id);
    await recordAudit(context, {
      action: 'user.changed',
      detail: { email: before.email, previousRole: before.role, ...changes },
    });
    return loadUser(context, { id });
  }),
);
