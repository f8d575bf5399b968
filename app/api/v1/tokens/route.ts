import { createToken } from '@/core/access/create-token';
import { listTokens } from '@/core/access/list-tokens';
import { route } from '@/server/http/route';

export const POST = route(createToken);
export const GET = route(listTokens);
