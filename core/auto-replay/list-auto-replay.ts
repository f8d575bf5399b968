import { autoReplayEndpoints } from '@/contract/api/auto-replay';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { describeRules } from './describe-rules';

export const listAutoReplay = defineAction(autoReplayEndpoints.listAutoReplay, (context, { name }) =>
  describeRules(context, requireSource(context, name)),
);
