import { revokeToken } from '@/core/access/revoke-token';
import { route } from '@/server/http/route';

export const DELETE = route(revokeToken);
