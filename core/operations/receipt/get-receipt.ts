import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { readReceipt } from './read-receipt';
import { loadOperation } from '@/core/operations/stored-operation';

export const getReceipt = defineAction(operationEndpoints.getReceipt, async (context, { id }) =>
  readReceipt(context, await loadOperation(context, id)),
);
