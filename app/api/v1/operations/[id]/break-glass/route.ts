import { breakGlass } from '@/core/operations/decisions/break-glass';
import { route } from '@/server/http/route';

export const POST = route(breakGlass);
