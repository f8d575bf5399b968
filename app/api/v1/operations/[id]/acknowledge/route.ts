import { acknowledgeOperation } from '@/core/operations/decisions/acknowledge-operation';
import { route } from '@/server/http/route';

export const POST = route(acknowledgeOperation);
