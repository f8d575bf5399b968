import { placeHold } from '@/core/retention/place-hold';
import { route } from '@/server/http/route';

export const POST = route(placeHold);
