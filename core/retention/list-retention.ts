import { retentionEndpoints } from '@/contract/api/retention';
import { defineAction } from '@/core/action';
import { describeRetention } from './describe-retention';

export const listRetention = defineAction(retentionEndpoints.listRetention, async (context) => ({
  items: await Promise.all([...context.sources.values()].map((source) => describeRetention(context, source))),
}));
