import { exportMessages } from '@/core/triage/export-messages';
import { route } from '@/server/http/route';

export const GET = route(exportMessages);
