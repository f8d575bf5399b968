import { route } from '@/server/http/route';
import { startSingleSignOn } from '@/server/sign-in/single-sign-on';

export const GET = route(startSingleSignOn);
