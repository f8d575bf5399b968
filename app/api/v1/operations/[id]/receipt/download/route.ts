import { downloadReceipt } from '@/core/operations/receipt/download-receipt';
import { route } from '@/server/http/route';

export const GET = route(downloadReceipt);
