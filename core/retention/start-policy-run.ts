import { asSystem, type Context } from '@/core/context';
import { type StandingRun, startStandingRun } from '@/core/operations/start-standing-run';
import { requireRetention, retentionName } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import type { SourceOrGroup } from '@/core/sources/source';
import { policyRequests } from './policy-requests';

/** Returns the ids of the retention policy's new purges, or of those that are still open. */
export function startPolicyRun(
  context: Context,
  source: SourceOrGroup,
  isDue: StandingRun['isDue'],
): Promise<string[]> {
  const retention = requireRetention(source);
  const [nextDueAt = null] = ticksAfter(retention, context.now());
  return startStandingRun(asSystem(context, 'retention'), source, {
    name: retentionName,
    isDue,
    requests: policyRequests(retention),
    nextDueAt,
  });
}
