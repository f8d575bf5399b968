import { endSilence } from '@/core/alerts/end-silence';
import { route } from '@/server/http/route';

export const POST = route(endSilence);
