import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation, sign, updateOperation } from '@/core/operations/stored-operation';
import { decide } from './decide';

export const reviewBrokenGlass = defineAction(operationEndpoints.reviewBrokenGlass, (outer, { id, reason }) =>
  decide(outer, id, 'review', async (context, operation) => {
    await updateOperation(context, operation, { review: sign(context, reason) });
    await auditOperation(context, operation, { action: 'glass.reviewed', reason });
  }),
);
