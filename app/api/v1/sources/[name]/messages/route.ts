import { listMessages } from '@/core/triage/list-messages';
import { route } from '@/server/http/route';

export const GET = route(listMessages);
