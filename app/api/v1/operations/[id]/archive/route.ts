import { downloadArchive } from '@/core/archive/download-archive';
import { route } from '@/server/http/route';

export const GET = route(downloadArchive);
