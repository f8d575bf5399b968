import { healthEndpoints } from '@/contract/api/health';
import { defineAction } from '@/core/action';
import { readAllHealth } from './read-health';
import { worstFirst } from './verdict';

export const listSources = defineAction(healthEndpoints.listSources, async (context) => ({
  items: (await readAllHealth(context)).sort(worstFirst),
}));
