import { approvePolicy } from '@/core/retention/approve-policy';
import { route } from '@/server/http/route';

export const POST = route(approvePolicy);
