import { listAutoReplay } from '@/core/auto-replay/list-auto-replay';
import { route } from '@/server/http/route';

export const GET = route(listAutoReplay);
