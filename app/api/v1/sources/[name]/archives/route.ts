import { listArchives } from '@/core/retention/archives/list-archives';
import { route } from '@/server/http/route';

export const GET = route(listArchives);
