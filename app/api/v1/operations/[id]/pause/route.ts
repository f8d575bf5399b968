import { pauseOperation } from '@/core/operations/decisions/pause-operation';
import { route } from '@/server/http/route';

export const POST = route(pauseOperation);
