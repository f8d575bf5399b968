import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { readReceipt } from './read-receipt';
import { loadStarted } from './row-outcomes';

export const getReceipt = defineAction(operationEndpoints.getReceipt, async (context, { id }) =>
  readReceipt(context, await loadStarted(context, id)),
);
