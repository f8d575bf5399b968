import { checkInvitation } from '@/core/access/check-invitation';
import { route } from '@/server/http/route';

export const POST = route(checkInvitation);
