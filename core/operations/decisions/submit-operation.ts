import { operationEndpoints } from '@/contract/api/operations';
import { invalidFields } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { defineAction } from '@/core/action';
import { allowanceOwnerOf, expiryOf, isWaived } from '@/core/operations/approval-rules';
import { auditOperation, targetOf } from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { lockName } from '@/db/advisory-lock';
import { decide } from './decide';

export const submitOperation = defineAction(operationEndpoints.submitOperation, (outer, input) =>
  decide(outer, input.id, 'submit', async (context, operation) => {
    const { kind, source, selected } = operation;
    const { needsTypedName, followsDelivery } = kindTraits[kind];
    if (needsTypedName && input.confirm !== source) {
      throw invalidFields({
        path: 'confirm',
        problem: `a ${kind} deletes rows, so it needs the source's name, ${source}.`,
      });
    }
    await lockName(context.store, `waiver ${allowanceOwnerOf(context, operation)}`);
    const waived = await isWaived(context, operation);
    const approvalsNeeded = waived ? 0 : targetOf(context, operation).settings.approval.approvers;
    const { reason, rowsPerSecond = operation.rowsPerSecond } = input;
    const canary = followsDelivery ? (input.canary ?? operation.canary) : 0;
    const request = { waived, approvalsNeeded, rowsPerSecond, canary };
    const submitted = {
      ...request,
      reason,
      approvedRowsPerSecond: rowsPerSecond,
      submittedAt: context.now(),
    };
    if (approvalsNeeded === 0) await changeStatus(context, operation, 'run', submitted);
    else
      await changeStatus(context, operation, 'awaitApproval', {
        ...submitted,
        expiresAt: expiryOf(context, operation),
      });
    await auditOperation(context, operation, {
      action: 'operation.submitted',
      reason,
      detail: { selected, ...request },
    });
  }),
);
