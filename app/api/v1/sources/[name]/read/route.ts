import { readNow } from '@/core/health/read-now';
import { route } from '@/server/http/route';

export const POST = route(readNow);
