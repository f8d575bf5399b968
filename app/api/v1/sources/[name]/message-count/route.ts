import { countMessages } from '@/core/triage/count-messages';
import { route } from '@/server/http/route';

export const GET = route(countMessages);
