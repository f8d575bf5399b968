import { listOperations } from '@/core/operations/list-operations';
import { startOperation } from '@/core/operations/start-operation';
import { route } from '@/server/http/route';

export const GET = route(listOperations);

export const POST = route(startOperation);
