import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { issueInvitation } from './invitations';
import { insertUser } from './users';

export const addUser = defineAction(accessEndpoints.addUser, (outer, { email, role }) =>
  inTransaction(outer, async (context) => {
    const user = await insertUser(context, email, role);
    const link = await issueInvitation(context, user.id);
    await recordAudit(context, { action: 'user.added', detail: { email, role } });
    return { user, link };
  }),
);
