import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation, updateOperation } from '@/core/operations/stored-operation';
import { decide, decidedBy } from './decide';

export const pauseOperation = defineAction(operationEndpoints.pauseOperation, (outer, { id, reason }) =>
  decide(outer, id, 'pause', async (context, operation) => {
    await updateOperation(context, operation, {
      status: 'paused',
      statusReason: decidedBy(context, 'Paused', reason),
      failing: false,
    });
    await auditOperation(context, operation, { action: 'operation.paused', reason });
  }),
);
