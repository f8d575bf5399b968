import { operationEndpoints } from '@/contract/api/operations';
import { ConsoleError } from '@/contract/errors';
import { hasRoleOn } from '@/contract/roles';
import { defineAction } from '@/core/action';
import { requireUser } from '@/core/context';
import { auditOperation, namedSourceOf, updateOperation } from '@/core/operations/stored-operation';
import { decide } from './decide';

export const paceOperation = defineAction(operationEndpoints.paceOperation, (outer, { id, rowsPerSecond }) =>
  decide(outer, id, 'pace', async (context, operation) => {
    const person = requireUser(context);
    const approved = operation.approvedRowsPerSecond;
    const isFaster = (rowsPerSecond ?? Infinity) > (approved ?? Infinity);
    const mayApprove =
      hasRoleOn(person, 'approver', namedSourceOf(operation)) && person.id !== operation.requesterId;
    const wasAgreed = operation.approvals.length > 0 || operation.brokenGlass !== null;
    if (isFaster && wasAgreed && !mayApprove) {
      throw new ConsoleError(
        'forbidden',
        `${approved} rows a second were approved. Going faster takes an approver other than the requester.`,
      );
    }
    await updateOperation(context, operation, {
      rowsPerSecond,
      ...(isFaster && { approvedRowsPerSecond: rowsPerSecond }),
    });
    await auditOperation(context, operation, {
      action: 'operation.paced',
      detail: { rowsPerSecond, previous: operation.rowsPerSecond },
    });
  }),
);
