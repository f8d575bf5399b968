import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation, doneCount } from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { decide } from './decide';

export const resumeOperation = defineAction(operationEndpoints.resumeOperation, (outer, { id, reason }) =>
  decide(outer, id, 'resume', async (context, operation) => {
    const { pausedItself } = operation;
    // Whoever resumes has seen why it paused, so those rows do not pause it again. Later ones can.
    const accepted = {
      pausedItself: false,
      canaryPassed: operation.applied >= operation.canary,
      acceptedThrough: doneCount(operation),
    };
    await changeStatus(context, operation, 'resume', pausedItself ? accepted : {});
    await auditOperation(context, operation, {
      action: 'operation.resumed',
      reason,
      detail: { pausedItself },
    });
  }),
);
