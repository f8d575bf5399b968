import { findArchived } from '@/core/archive/find-archived';
import { route } from '@/server/http/route';

export const GET = route(findArchived);
