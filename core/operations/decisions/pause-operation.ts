import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation } from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { decide, decidedBy } from './decide';

export const pauseOperation = defineAction(operationEndpoints.pauseOperation, (outer, { id, reason }) =>
  decide(outer, id, 'pause', async (context, operation) => {
    await changeStatus(context, operation, 'pause', { statusReason: decidedBy(context, 'Paused', reason) });
    await auditOperation(context, operation, { action: 'operation.paused', reason });
  }),
);
