import { getMessageView } from '@/core/triage/get-message-view';
import { route } from '@/server/http/route';

export const GET = route(getMessageView);
