import { inviteUser } from '@/core/access/invite-user';
import { route } from '@/server/http/route';

export const POST = route(inviteUser);
