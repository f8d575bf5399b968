import { approveOperation } from '@/core/operations/decisions/approve-operation';
import { route } from '@/server/http/route';

export const POST = route(approveOperation);
