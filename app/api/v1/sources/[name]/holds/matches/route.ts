import { getHoldMatches } from '@/core/retention/get-hold-matches';
import { route } from '@/server/http/route';

export const GET = route(getHoldMatches);
