import { rejectOperation } from '@/core/operations/decisions/reject-operation';
import { route } from '@/server/http/route';

export const POST = route(rejectOperation);
