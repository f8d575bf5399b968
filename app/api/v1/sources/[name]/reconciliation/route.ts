import { getReconciliation } from '@/core/reconciliation/get-reconciliation';
import { route } from '@/server/http/route';

export const GET = route(getReconciliation);
