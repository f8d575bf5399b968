import { downloadPayload } from '@/core/triage/download-payload';
import { route } from '@/server/http/route';

export const GET = route(downloadPayload);
