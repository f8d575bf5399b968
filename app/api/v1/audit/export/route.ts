import { exportAudit } from '@/core/audit/export-audit';
import { route } from '@/server/http/route';

export const GET = route(exportAudit);
