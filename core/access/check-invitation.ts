import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { loadInvitation } from './invitations';
import { loadUser } from './users';

export const checkInvitation = defineAction(accessEndpoints.checkInvitation, async (context, { code }) => {
  const { userId } = await loadInvitation(context, code);
  return { email: userId === null ? null : (await loadUser(context, { id: userId })).email };
});
