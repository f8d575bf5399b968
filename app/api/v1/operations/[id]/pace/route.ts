import { paceOperation } from '@/core/operations/decisions/pace-operation';
import { route } from '@/server/http/route';

export const POST = route(paceOperation);
