import { operationEndpoints } from '@/contract/api/operations';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { expiryOf, isWaived } from '@/core/operations/approval-rules';
import { toRunning } from '@/core/operations/state-machine';
import { auditOperation, updateOperation } from '@/core/operations/stored-operation';
import { lockName } from '@/db/advisory-lock';
import { decide } from './decide';

export const submitOperation = defineAction(operationEndpoints.submitOperation, (outer, input) =>
  decide(outer, input.id, 'submit', async (context, operation) => {
    const { kind, source, selected } = operation;
    if (kind === 'purge' && input.confirm !== source) {
      throw new ConsoleError(
        'invalid-input',
        `confirm: a purge deletes rows, so it needs the source's name, ${source}.`,
      );
    }
    await lockName(context.store, `waiver ${source}`);
    const waived = await isWaived(context, operation);
    const approvalsNeeded = waived ? 0 : requireSource(context, source).settings.approval.approvers;
    const { reason, rowsPerSecond = operation.rowsPerSecond } = input;
    const canary = kind === 'replay' ? (input.canary ?? operation.canary) : 0;
    const request = { waived, approvalsNeeded, rowsPerSecond, canary };
    await updateOperation(context, operation, {
      ...request,
      reason,
      approvedRowsPerSecond: rowsPerSecond,
      submittedAt: context.now(),
      ...(approvalsNeeded === 0
        ? toRunning
        : { status: 'awaitingApproval', expiresAt: expiryOf(context, operation) }),
    });
    await auditOperation(context, operation, {
      action: 'operation.submitted',
      reason,
      detail: { selected, ...request },
    });
  }),
);
