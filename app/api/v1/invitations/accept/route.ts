import { acceptInvitation } from '@/core/access/accept-invitation';
import { route } from '@/server/http/route';

export const POST = route(acceptInvitation);
