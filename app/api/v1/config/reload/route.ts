import { reloadConfig } from '@/core/config/reload-config';
import { route } from '@/server/http/route';

export const POST = route(reloadConfig);
