import type { State } from '@/contract/states';
import { type Context, inTransaction } from '@/core/context';
import { type ApprovedPolicy, findApproval, lockPolicies, ofPolicy } from '@/core/policies/approval';
import { membersOf, type SourceOrGroup } from '@/core/sources/source';
import { policies } from '@/db/schema/retention';
import { insertOperation, type OperationRequest } from './insert-operation';
import { unendedStatuses } from './transitions';

export interface StandingRun {
  /** Of the standing approval. */
  name: string;
  isDue(policy: ApprovedPolicy): boolean;
  requests: (OperationRequest & { state: State })[];
  nextDueAt: Date | null;
}

/**
 * Starts a run under a standing approval if it is due, and returns its operations' ids; or those of an earlier run that
 * is still open. The lock lets one replica alone find a tick due, and one run covers all that were missed.
 */
export function startStandingRun(
  outer: Context,
  source: SourceOrGroup,
  { name, isDue, requests, nextDueAt }: StandingRun,
): Promise<string[]> {
  return inTransaction(outer, async (context) => {
    await lockPolicies(context, source);
    const policy = await findApproval(context, source, name);
    if (!policy || !isDue(policy) || membersOf(source).length === 0) return [];
    const open = policy.run.filter(({ status }) => unendedStatuses.includes(status));
    if (open.length > 0) return open.map(({ id }) => id);

    const latestRun = [];
    for (const request of requests)
      latestRun.push((await insertOperation(context, source, { ...request, policyHash: policy.hash })).id);
    await context.store.update(policies).set({ dueAt: nextDueAt, latestRun }).where(ofPolicy(policy));
    return latestRun;
  });
}
