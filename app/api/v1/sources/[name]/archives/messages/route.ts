import { findArchived } from '@/core/retention/archives/find-archived';
import { route } from '@/server/http/route';

export const GET = route(findArchived);
