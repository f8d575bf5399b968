import { revealMessage } from '@/core/triage/reveal-message';
import { route } from '@/server/http/route';

export const POST = route(revealMessage);
