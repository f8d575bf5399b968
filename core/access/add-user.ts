import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { recordAudit } from '@/core/audit/record-audit';
import { inTransaction } from '@/core/context';
import { issueInvitation } from './invitations';
import { checkSourceRoles, insertUser, requireSources } from './users';

export const addUser = defineAction(accessEndpoints.addUser, (outer, { email, role, sources, sourceRoles }) =>
  inTransaction(outer, async (context) => {
    requireSources(context, sources);
    checkSourceRoles(context, { role, sources, sourceRoles });
    const user = await insertUser(context, email, role, sources, sourceRoles);
    const link = await issueInvitation(context, user.id);
    await recordAudit(context, { action: 'user.added', detail: { email, role, sources, sourceRoles } });
    return { user, link };
  }),
);
