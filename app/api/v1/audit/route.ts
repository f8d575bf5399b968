import { listAudit } from '@/core/audit/list-audit';
import { route } from '@/server/http/route';

export const GET = route(listAudit);
