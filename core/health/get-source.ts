import { healthEndpoints } from '@/contract/api/health';
import { defineAction } from '@/core/action';
import { readHealth } from './read-health';

export const getSource = defineAction(healthEndpoints.getSource, (context, { name }) =>
  readHealth(context, name),
);
