import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import {
  auditOperation,
  doneCount,
  type OperationChanges,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { decide } from './decide';

/** Whoever resumes has seen why it paused, so those rows do not pause it again. Later ones can. */
function acceptedBy(operation: StoredOperation): OperationChanges {
  const { pausedItself, stop, canaryPassed, applied, canary } = operation;
  if (!pausedItself || stop === 'sourceEvent' || stop === 'storeRestored') return {};
  // The first release recorded no stop.
  const overridesCanary = stop === 'canary' || (stop === null && applied >= canary);
  return { canaryPassed: canaryPassed || overridesCanary, acceptedThrough: doneCount(operation) };
}

export const resumeOperation = defineAction(operationEndpoints.resumeOperation, (outer, { id, reason }) =>
  decide(outer, id, 'resume', async (context, operation) => {
    const { pausedItself, stop } = operation;
    await changeStatus(context, operation, 'resume', {
      pausedItself: false,
      stop: null,
      ...acceptedBy(operation),
    });
    await auditOperation(context, operation, {
      action: 'operation.resumed',
      reason,
      detail: { pausedItself, stop: stop ?? undefined },
    });
  }),
);
