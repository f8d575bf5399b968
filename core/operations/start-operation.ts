import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { inTransaction, requireSource } from '@/core/context';
import { checkRequest } from './check-request';
import { changeOf } from './content/check-change';
import { describeOperation } from './describe-operation';
import { insertOperation } from './insert-operation';

export const startOperation = defineAction(
  operationEndpoints.startOperation,
  async (outer, { source: name, kind, select, archive, change }) => {
    const source = requireSource(outer, name);
    const request = { kind, selection: select, archive, change: await changeOf(outer, source, change) };
    const state = await checkRequest(outer, source, request);
    const operation = await inTransaction(outer, (context) =>
      insertOperation(context, source, { ...request, state }),
    );
    return describeOperation(outer, operation);
  },
);
