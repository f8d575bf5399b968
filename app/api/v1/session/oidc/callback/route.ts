import { route } from '@/server/http/route';
import { finishSingleSignOn } from '@/server/sign-in/single-sign-on';

export const GET = route(finishSingleSignOn);
