import { getDrift } from '@/core/operations/receipt/get-drift';
import { route } from '@/server/http/route';

export const GET = route(getDrift);
