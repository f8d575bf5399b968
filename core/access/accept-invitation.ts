import { eq, isNull, sql } from 'drizzle-orm';
import { accessEndpoints, type User } from '@/contract/api/access';
import { invalidFields } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { invitations } from '@/db/schema/access';
import { loadInvitation } from './invitations';
import { setPassword } from './set-password';
import { insertUser, loadUser } from './users';

async function addFirstAdmin(context: Context, email: string | undefined): Promise<User> {
  if (!email) throw invalidFields({ path: 'email', problem: 'the first admin needs one' });
  // Each start of the server printed another first-admin link. None of them may work from now on.
  await context.store.delete(invitations).where(isNull(invitations.userId));
  return insertUser(context, email, 'admin');
}

export const acceptInvitation = defineAction(
  accessEndpoints.acceptInvitation,
  (outer, { code, email, password }) =>
    inTransaction(outer, async (context) => {
      // One at a time, so that no link works twice and only one of them makes the first admin.
      await context.store.execute(sql`lock table ${invitations} in exclusive mode`);
      const { codeHash, userId } = await loadInvitation(context, code);
      await context.store.delete(invitations).where(eq(invitations.codeHash, codeHash));

      const user =
        userId === null ? await addFirstAdmin(context, email) : await loadUser(context, { id: userId });
      await setPassword(context, user.id, password);
      await recordAudit(
        {
          ...context,
          actor: { type: 'user', id: user.id, email: user.email, role: user.role, via: 'session' },
        },
        { action: userId === null ? 'user.firstAdminAdded' : 'user.passwordSet' },
      );
      return { email: user.email };
    }),
);
