import { listCauses } from '@/core/triage/list-causes';
import { route } from '@/server/http/route';

export const GET = route(listCauses);
