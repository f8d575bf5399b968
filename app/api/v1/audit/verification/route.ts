import { verifyAudit } from '@/core/audit/verify-audit';
import { route } from '@/server/http/route';

export const GET = route(verifyAudit);
