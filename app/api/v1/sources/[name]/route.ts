import { getSource } from '@/core/health/get-source';
import { route } from '@/server/http/route';

export const GET = route(getSource);
