import { listMembers } from '@/core/health/list-members';
import { route } from '@/server/http/route';

export const GET = route(listMembers);
