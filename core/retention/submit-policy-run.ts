import { and, eq, isNotNull, max, sql } from 'drizzle-orm';
import { countOf } from '@/contract/wording';
import { asSystem, type Context, requireSource } from '@/core/context';
import { toRunning } from '@/core/operations/state-machine';
import { auditOperation, type StoredOperation, updateOperation } from '@/core/operations/stored-operation';
import { operations } from '@/db/schema/operations';
import { type ApprovedPolicy, findApproval, mostRowsFor, requireRetention } from './policy';

/** Unless the config fixes the guard, a larger run that a person has approved raises it. */
export async function mostRowsOf(context: Context, policy: ApprovedPolicy): Promise<number> {
  if (requireRetention(requireSource(context, policy.source)).mostRows !== undefined) return policy.mostRows;
  const approvedByHand = and(
    eq(operations.source, policy.source),
    eq(operations.policyHash, policy.hash),
    isNotNull(operations.startedAt),
    sql`${operations.approvals} <> '[]'`,
  );
  const [largest] = await context.store
    .select({ rows: max(operations.selected) })
    .from(operations)
    .where(approvedByHand);
  return Math.max(policy.mostRows, mostRowsFor(largest?.rows ?? 0));
}

/** In the transaction that ends its dry run. It runs on the policy's approval, unless it is far larger than was approved. */
export async function submitPolicyRun(outer: Context, operation: StoredOperation): Promise<void> {
  const context = asSystem(outer, 'retention');
  const policy = await findApproval(context, requireSource(context, operation.source));
  const mostRows = policy ? await mostRowsOf(context, policy) : 0;
  const { selected } = operation;
  const approvalsNeeded = selected > mostRows ? Math.max(operation.approvalsNeeded, 1) : 0;
  const reason = policy
    ? `The retention policy that ${policy.approvedBy} approved.`
    : 'The retention policy.';
  const statusReason = `This run would delete ${countOf(selected, 'row')}, and the policy is approved for ${mostRows.toLocaleString('en-US')}.`;
  await updateOperation(context, operation, {
    reason,
    approvalsNeeded,
    submittedAt: context.now(),
    ...(approvalsNeeded === 0 ? toRunning : { status: 'awaitingApproval', statusReason }),
  });
  await auditOperation(context, operation, {
    action: 'operation.submitted',
    reason,
    detail: { selected, mostRows, approvalsNeeded },
  });
}
