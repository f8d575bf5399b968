import { downloadArchive } from '@/core/retention/archives/download-archive';
import { route } from '@/server/http/route';

export const GET = route(downloadArchive);
