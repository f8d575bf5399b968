import { changeUser } from '@/core/access/change-user';
import { route } from '@/server/http/route';

export const POST = route(changeUser);
