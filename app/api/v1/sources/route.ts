import { listSources } from '@/core/health/list-sources';
import { route } from '@/server/http/route';

export const GET = route(listSources);
