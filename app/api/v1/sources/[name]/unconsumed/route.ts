import { listUnconsumed } from '@/core/reconciliation/list-unconsumed';
import { route } from '@/server/http/route';

export const GET = route(listUnconsumed);
