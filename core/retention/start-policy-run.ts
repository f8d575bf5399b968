import { eq } from 'drizzle-orm';
import { asSystem, type Context, inTransaction } from '@/core/context';
import { insertOperation } from '@/core/operations/insert-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { type ApprovedPolicy, findApproval, requireRetention } from '@/core/policies/approval';
import { ticksAfter } from '@/core/policies/schedule';
import type { Source } from '@/core/sources/source';
import { lockName } from '@/db/advisory-lock';
import { policies } from '@/db/schema/retention';
import { policyRequests } from './policy-requests';

/**
 * Starts a run of the approved policy if `isDue` says so, and returns its operations' ids; or those of an earlier run
 * that is still open. The lock lets one replica alone find a tick due, and one run covers all that were missed.
 */
export function startPolicyRun(
  outer: Context,
  source: Source,
  isDue: (policy: ApprovedPolicy) => boolean,
): Promise<string[]> {
  const retention = requireRetention(source);
  return inTransaction(asSystem(outer, 'retention'), async (context) => {
    await lockName(context.store, `policy ${source.id}`);
    const policy = await findApproval(context, source);
    if (!policy || !isDue(policy)) return [];
    const open = policy.run.filter(({ status }) => unendedStatuses.includes(status));
    if (open.length > 0) return open.map(({ id }) => id);

    const latestRun = [];
    for (const request of policyRequests(retention))
      latestRun.push((await insertOperation(context, source, { ...request, policyHash: policy.hash })).id);
    const [dueAt = null] = ticksAfter(retention, context.now());
    await context.store.update(policies).set({ dueAt, latestRun }).where(eq(policies.sourceId, source.id));
    return latestRun;
  });
}
