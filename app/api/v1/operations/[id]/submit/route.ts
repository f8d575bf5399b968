import { submitOperation } from '@/core/operations/decisions/submit-operation';
import { route } from '@/server/http/route';

export const POST = route(submitOperation);
