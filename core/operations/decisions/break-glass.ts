import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation, sign } from '@/core/operations/stored-operation';
import { changeStatus } from '@/core/operations/transitions';
import { decide } from './decide';

export const breakGlass = defineAction(operationEndpoints.breakGlass, (outer, { id, reason }) =>
  decide(outer, id, 'breakGlass', async (context, operation) => {
    await changeStatus(context, operation, 'run', { brokenGlass: sign(context, reason) });
    await auditOperation(context, operation, {
      action: 'glass.broken',
      reason,
      detail: { selected: operation.selected },
    });
  }),
);
