import { cancelOperation } from '@/core/operations/decisions/cancel-operation';
import { route } from '@/server/http/route';

export const POST = route(cancelOperation);
