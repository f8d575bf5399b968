import { listCapabilities } from '@/core/operations/list-capabilities';
import { route } from '@/server/http/route';

export const GET = route(listCapabilities);
