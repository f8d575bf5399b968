import { withdrawAutoReplay } from '@/core/auto-replay/withdraw-auto-replay';
import { route } from '@/server/http/route';

export const POST = route(withdrawAutoReplay);
