import { startSilence } from '@/core/alerts/start-silence';
import { route } from '@/server/http/route';

export const POST = route(startSilence);
