import { getPostMortem } from '@/core/post-mortem/get-post-mortem';
import { route } from '@/server/http/route';

export const GET = route(getPostMortem);
