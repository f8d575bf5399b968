import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { auditOperation, updateOperation } from '@/core/operations/stored-operation';
import { decide } from './decide';

export const acknowledgeOperation = defineAction(
  operationEndpoints.acknowledgeOperation,
  (outer, { id, reason }) =>
    decide(outer, id, 'acknowledge', async (context, operation) => {
      await updateOperation(context, operation, { acknowledgedAt: context.now() });
      await auditOperation(context, operation, { action: 'operation.acknowledged', reason });
    }),
);
