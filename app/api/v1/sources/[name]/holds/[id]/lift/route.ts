import { liftHold } from '@/core/retention/lift-hold';
import { route } from '@/server/http/route';

export const POST = route(liftHold);
