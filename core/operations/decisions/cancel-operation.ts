import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { endOperation } from '@/core/operations/end-operation';
import { decide, decidedBy } from './decide';

export const cancelOperation = defineAction(operationEndpoints.cancelOperation, (outer, { id, reason }) =>
  decide(outer, id, 'cancel', (context, operation) =>
    endOperation(context, operation, 'cancel', decidedBy(context, 'Cancelled', reason), reason ?? null),
  ),
);
