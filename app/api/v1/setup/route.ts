import { getSetup } from '@/core/attach/get-setup';
import { route } from '@/server/http/route';

export const GET = route(getSetup);
