import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { inTransaction } from '@/core/context';
import { checkRequest } from './check-request';
import { changeOf } from './content/check-change';
import { describeOperation } from './describe-operation';
import { insertOperation } from './insert-operation';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup } from '@/core/sources/source';
import { planParts } from './group/plan-parts';

export const startOperation = defineAction(
  operationEndpoints.startOperation,
  async (outer, { source: name, kind, select, archive, change }) => {
    const source = requireSourceOrGroup(outer, name);
    const request = { kind, selection: select, archive, change: await changeOf(outer, source, change) };
    const { state, selections } = isGroup(source)
      ? await planParts(outer, source, request)
      : { state: await checkRequest(outer, source, request), selections: undefined };
    const operation = await inTransaction(outer, (context) =>
      insertOperation(context, source, { ...request, state }, selections),
    );
    outer.runnerWakeUps.emit('wake');
    return describeOperation(outer, operation);
  },
);
