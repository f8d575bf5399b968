import { getConfigState } from '@/core/config/get-config-state';
import { route } from '@/server/http/route';

export const GET = route(getConfigState);
