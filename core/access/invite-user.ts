import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { issueInvitation } from './invitations';
import { loadUser } from './users';

export const inviteUser = defineAction(accessEndpoints.inviteUser, (outer, { id }) =>
  inTransaction(outer, async (context) => {
    const { email, singleSignOn, status } = await loadUser(context, { id });
    if (singleSignOn)
      throw new ConsoleError('conflict', `${email} signs in through the provider, and has no password.`);
    if (status === 'disabled') throw new ConsoleError('conflict', `${email} is disabled. Enable them first.`);
    const link = await issueInvitation(context, id);
    await recordAudit(context, { action: 'user.invited', detail: { email } });
    return { link };
  }),
);
