import { getOperation } from '@/core/operations/get-operation';
import { route } from '@/server/http/route';

export const GET = route(getOperation);
