import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { issueInvitation } from './invitations';
import { insertUser, requireSources } from './users';

export const addUser = defineAction(accessEndpoints.addUser, (outer, { email, role, sources }) =>
  inTransaction(outer, async (context) => {
    requireSources(context, sources);
    const user = await insertUser(context, email, role, sources);
    const link = await issueInvitation(context, user.id);
    await recordAudit(context, { action: 'user.added', detail: { email, role, sources } });
    return { user, link };
  }),
);
