import { listRetention } from '@/core/retention/list-retention';
import { route } from '@/server/http/route';

export const GET = route(listRetention);
