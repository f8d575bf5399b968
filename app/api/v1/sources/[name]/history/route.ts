import { getHistory } from '@/core/health/get-history';
import { route } from '@/server/http/route';

export const GET = route(getHistory);
