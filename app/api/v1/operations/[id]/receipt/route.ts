import { getReceipt } from '@/core/operations/receipt/get-receipt';
import { route } from '@/server/http/route';

export const GET = route(getReceipt);
