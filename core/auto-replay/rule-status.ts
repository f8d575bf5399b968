import type { AutoReplay } from '@/contract/api/auto-replay';
import type { AutoReplayRule } from '@/contract/config/auto-replay';
import { countOf } from '@/contract/wording';
import type { ApprovedPolicy } from '@/core/policies/approval';
import type { SourceOrGroup } from '@/core/sources/source';
import { readOnlyReasons } from '@/outbox/changes';
import { whyUnsafe } from './rules';

type RuleStatus = Pick<AutoReplay, 'status' | 'problem'>;

export function ruleStatusOf(
  { settings }: SourceOrGroup,
  rule: AutoReplayRule,
  policy: ApprovedPolicy | undefined,
): RuleStatus {
  const obstacle = settings.writable ? whyUnsafe(settings) : readOnlyReasons.setting;
  if (obstacle) return { status: 'failing', problem: `Automatic replay cannot run. ${obstacle}` };
  if (!policy)
    return {
      status: 'awaitingApproval',
      problem: 'A rule of automatic replay does nothing until a person approves it.',
    };
  const { ready = 0, exhausted = 0, outOfOrder = 0, failures = 0, problem } = policy.reading ?? {};
  const gaveUp = [
    exhausted > 0 &&
      `${countOf(exhausted, 'row is', 'rows are')} dead after ${countOf(rule.mostTimes, 'automatic replay')}.`,
    outOfOrder > 0 && `${countOf(outOfOrder, 'dead row')} would go out of order.`,
    ready > 0 &&
      failures >= rule.mostTimes &&
      `Its last ${countOf(failures, 'run has', 'runs have')} failed.`,
  ].filter(Boolean);
  if (gaveUp.length > 0)
    return { status: 'gaveUp', problem: `Automatic replay needs a person. ${gaveUp.join(' ')}` };
  const stuck = policy.run.find(
    ({ status, failing, pausedItself }) =>
      status === 'failed' || failing || (status === 'paused' && pausedItself),
  );
  if (problem || (stuck && ready > 0))
    return {
      status: 'failing',
      problem: `Automatic replay does not get through. ${problem ?? stuck?.statusReason}`,
    };
  if (ready > 0 && failures > 0)
    return {
      status: 'backingOff',
      problem: 'The cause was not over at the last automatic replay, so the next waits longer.',
    };
  return { status: 'active', problem: null };
}
