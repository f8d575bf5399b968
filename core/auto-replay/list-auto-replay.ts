import { autoReplayEndpoints } from '@/contract/api/auto-replay';
import { defineAction } from '@/core/action';
import { describeRules } from './describe-rules';
import { requireSourceOrGroup } from '@/core/sources/groups';

export const listAutoReplay = defineAction(autoReplayEndpoints.listAutoReplay, (context, { name }) =>
  describeRules(context, requireSourceOrGroup(context, name)),
);
