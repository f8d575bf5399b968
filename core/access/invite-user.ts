import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { issueInvitation } from './invitations';
import { loadUser } from './users';

export const inviteUser = defineAction(accessEndpoints.inviteUser, (outer, { id }) =>
  inTransaction(outer, async (context) => {
    const { email } = await loadUser(context, { id });
    const link = await issueInvitation(context, id);
    await recordAudit(context, { action: 'user.invited', detail: { email } });
    return { link };
  }),
);
