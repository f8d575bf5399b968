import { getTimeline } from '@/core/triage/get-timeline';
import { route } from '@/server/http/route';

export const GET = route(getTimeline);
