import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { endOperation } from '@/core/operations/end-operation';
import { decide, decidedBy } from './decide';

export const rejectOperation = defineAction(operationEndpoints.rejectOperation, (outer, { id, reason }) =>
  decide(outer, id, 'reject', (context, operation) =>
    endOperation(context, operation, 'reject', decidedBy(context, 'Rejected', reason), reason ?? null),
  ),
);
