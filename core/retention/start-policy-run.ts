import { eq } from 'drizzle-orm';
import { asSystem, type Context, inTransaction } from '@/core/context';
import { insertOperation } from '@/core/operations/insert-operation';
import { unendedStatuses } from '@/core/operations/state-machine';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { lockName } from '@/db/advisory-lock';
import { policies } from '@/db/schema/retention';
import type { Source } from '@/outbox/source';
import { type ApprovedPolicy, findApproval, policyRequests, readLatestRun, requireRetention } from './policy';

/**
 * Starts a run of the approved policy if `isDue` says so, and returns its operations. While an earlier run is open it
 * returns those instead. The lock lets one replica alone find a tick due, and however many were missed, one run covers them.
 */
export function startPolicyRun(
  outer: Context,
  source: Source,
  isDue: (policy: ApprovedPolicy) => boolean,
): Promise<StoredOperation[]> {
  const retention = requireRetention(source);
  return inTransaction(asSystem(outer, 'retention'), async (context) => {
    await lockName(context.store, `policy ${source.name}`);
    const policy = await findApproval(context, source);
    if (!policy || !isDue(policy)) return [];
    const open = (await readLatestRun(context, policy)).filter(({ status }) =>
      unendedStatuses.includes(status),
    );
    if (open.length > 0) return open;
    await context.store
      .update(policies)
      .set({ ranThrough: context.now() })
      .where(eq(policies.source, source.name));
    const started = [];
    for (const request of policyRequests(retention))
      started.push(await insertOperation(context, source, { ...request, policyHash: policy.hash }));
    return started;
  });
}
