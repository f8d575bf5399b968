import { route } from '@/server/http/route';
import { getOpenApi } from '@/server/reference/openapi';

export const GET = route(getOpenApi);
