import { approveAutoReplay } from '@/core/auto-replay/approve-auto-replay';
import { route } from '@/server/http/route';

export const POST = route(approveAutoReplay);
