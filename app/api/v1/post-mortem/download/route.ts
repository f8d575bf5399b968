import { downloadPostMortem } from '@/core/post-mortem/download-post-mortem';
import { route } from '@/server/http/route';

export const GET = route(downloadPostMortem);
