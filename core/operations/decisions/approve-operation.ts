import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation, sign, updateOperation } from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { decide } from './decide';

export const approveOperation = defineAction(operationEndpoints.approveOperation, (outer, { id, reason }) =>
  decide(outer, id, 'approve', async (context, operation) => {
    const { selected, approvalsNeeded } = operation;
    const approvals = [...operation.approvals, sign(context, reason)];
    if (approvals.length >= approvalsNeeded) await changeStatus(context, operation, 'run', { approvals });
    else await updateOperation(context, operation, { approvals });
    await auditOperation(context, operation, {
      action: 'operation.approved',
      reason,
      detail: { selected, approvals: approvals.length, approvalsNeeded },
    });
  }),
);
