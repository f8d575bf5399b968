import { listArchives } from '@/core/archive/list-archives';
import { route } from '@/server/http/route';

export const GET = route(listArchives);
