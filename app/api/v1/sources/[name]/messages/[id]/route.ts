import { getMessage } from '@/core/triage/get-message';
import { route } from '@/server/http/route';

export const GET = route(getMessage);
