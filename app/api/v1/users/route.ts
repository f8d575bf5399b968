import { addUser } from '@/core/access/add-user';
import { listUsers } from '@/core/access/list-users';
import { route } from '@/server/http/route';

export const POST = route(addUser);
export const GET = route(listUsers);
