import { suggestFilters } from '@/core/triage/suggest-filters';
import { route } from '@/server/http/route';

export const GET = route(suggestFilters);
