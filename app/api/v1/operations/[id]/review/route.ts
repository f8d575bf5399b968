import { reviewBrokenGlass } from '@/core/operations/decisions/review-broken-glass';
import { route } from '@/server/http/route';

export const POST = route(reviewBrokenGlass);
