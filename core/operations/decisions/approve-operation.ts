import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { toRunning } from '@/core/operations/state-machine';
import { auditOperation, sign, updateOperation } from '@/core/operations/stored-operation';
import { decide } from './decide';

export const approveOperation = defineAction(operationEndpoints.approveOperation, (outer, { id, reason }) =>
  decide(outer, id, 'approve', async (context, operation) => {
    const { selected, approvalsNeeded } = operation;
    const approvals = [...operation.approvals, sign(context, reason)];
    await updateOperation(context, operation, {
      approvals,
      ...(approvals.length >= approvalsNeeded && toRunning),
    });
    await auditOperation(context, operation, {
      action: 'operation.approved',
      reason,
      detail: { selected, approvals: approvals.length, approvalsNeeded },
    });
  }),
);
