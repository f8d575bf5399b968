import { countOf } from '@/contract/wording';
import { asSystem, type Context } from '@/core/context';
import {
  auditOperation,
  isAutoReplay,
  sourceOf,
  type StoredOperation,
  targetOf,
} from '@/core/operations/stored-operation';
import { type Databases, mostRowsOf, readApprovals } from '@/core/policies/approval';
import { endOperation } from './end-operation';
import { changeStatus } from './transitions';
import { eq } from 'drizzle-orm';
import { confirmDatabases, databasesOf } from '@/core/policies/databases';
import type { SourceOrGroup } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { readParts } from './group/parts';

async function databasesSeenBy(
  context: Context,
  source: SourceOrGroup,
  operation: StoredOperation,
): Promise<Databases> {
  if (!operation.hasParts) return { incarnation: operation.incarnation, shardIncarnations: null };
  const parts = await readParts(context, operation, eq(operations.status, 'previewed'));
  return databasesOf(
    source,
    parts.flatMap((part) => (part.incarnation ? [[sourceOf(context, part), part.incarnation]] : [])),
  );
}

/** In the transaction that ends its dry run. It runs on the policy's approval, unless it is far larger than was approved. */
export async function submitPolicyRun(outer: Context, operation: StoredOperation): Promise<void> {
  const [part, what] = isAutoReplay(operation)
    ? ['autoReplay', 'rule of automatic replay']
    : ['retention', 'retention policy'];
  const context = asSystem(outer, part);
  const source = targetOf(context, operation);
  const policy = (await readApprovals(context, [source])).find(({ hash }) => hash === operation.policyHash);
  if (!policy && isAutoReplay(operation))
    return endOperation(context, operation, 'expire', "The rule's approval was withdrawn.");
  if (
    policy &&
    !(await confirmDatabases(context, source, policy, await databasesSeenBy(context, source, operation)))
  )
    return endOperation(context, operation, 'expire', 'The policy was approved for another database.');
  const mostRows = policy ? await mostRowsOf(context, source, policy) : 0;
  const { selected } = operation;
  const approvalsNeeded = selected > mostRows ? Math.max(operation.approvalsNeeded, 1) : 0;
  const reason = policy ? `The ${what} that ${policy.approvedBy} approved.` : `The ${what}.`;
  const statusReason = `This run would delete ${countOf(selected, 'row')}, and the policy is approved for ${mostRows.toLocaleString('en-US')}.`;
  const request = { reason, approvalsNeeded, submittedAt: context.now() };
  if (approvalsNeeded === 0) await changeStatus(context, operation, 'run', request);
  else await changeStatus(context, operation, 'awaitApproval', { ...request, statusReason });
  await auditOperation(context, operation, {
    action: 'operation.submitted',
    reason,
    detail: { selected, mostRows, approvalsNeeded },
  });
}
