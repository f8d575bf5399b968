import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { toRunning } from '@/core/operations/state-machine';
import { auditOperation, sign, updateOperation } from '@/core/operations/stored-operation';
import { decide } from './decide';

export const breakGlass = defineAction(operationEndpoints.breakGlass, (outer, { id, reason }) =>
  decide(outer, id, 'breakGlass', async (context, operation) => {
    await updateOperation(context, operation, { brokenGlass: sign(context, reason), ...toRunning });
    await auditOperation(context, operation, {
      action: 'glass.broken',
      reason,
      detail: { selected: operation.selected },
    });
  }),
);
