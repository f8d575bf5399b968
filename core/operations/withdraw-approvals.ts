import { and, inArray, isNull } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { operations } from '@/db/schema/operations';
import { endOperation } from './end-operation';
import { auditOperation, operationColumns, updateOperation } from './stored-operation';
import { unstartedStatuses } from './transitions';

/** In the transaction that ends a person's access: cancels their requests, and takes back their approvals of others. */
export async function withdrawApprovals(context: Context, id: string): Promise<void> {
  const unstarted = await context.store
    .select(operationColumns)
    .from(operations)
    .where(and(inArray(operations.status, unstartedStatuses), isNull(operations.parentId)))
    .orderBy(operations.number)
    .for('no key update');
  for (const operation of unstarted) {
    const approvals = operation.approvals.filter(({ userId }) => userId !== id);
    if (operation.requesterId === id)
      await endOperation(context, operation, 'cancel', `${operation.requestedBy} has lost access.`);
    else if (approvals.length < operation.approvals.length) {
      await updateOperation(context, operation, { approvals });
      await auditOperation(context, operation, { action: 'approval.withdrawn', detail: { userId: id } });
    }
  }
}
