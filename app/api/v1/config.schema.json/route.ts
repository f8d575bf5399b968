import { route } from '@/server/http/route';
import { getConfigSchema } from '@/server/reference/config-schema';

export const GET = route(getConfigSchema);
