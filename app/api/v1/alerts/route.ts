import { listAlerts } from '@/core/alerts/list-alerts';
import { route } from '@/server/http/route';

export const GET = route(listAlerts);
