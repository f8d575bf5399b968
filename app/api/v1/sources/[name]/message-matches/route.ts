import { findMessages } from '@/core/triage/find-messages';
import { route } from '@/server/http/route';

export const GET = route(findMessages);
