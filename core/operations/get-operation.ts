import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { describeOperation } from './describe-operation';
import { loadOperation } from './stored-operation';

export const getOperation = defineAction(operationEndpoints.getOperation, async (context, { id }) =>
  describeOperation(context, await loadOperation(context, id)),
);
