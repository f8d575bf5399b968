import { operationEndpoints } from '@/contract/api/operations';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { loadOperation } from '@/core/operations/stored-operation';
import { sharedReport } from '@/core/reports';
import { compareSelection } from './compare-selection';

export const getDrift = defineAction(operationEndpoints.getDrift, async (context, { id }) => {
  const operation = await loadOperation(context, id);
  if (operation.status !== 'previewed' && operation.status !== 'awaitingApproval') {
    throw new ConsoleError('wrong-status', 'Only an operation between its dry run and its run has drift.');
  }
  return sharedReport(context, `drift ${operation.id} ${operation.status}`, async () => {
    const compared = await compareSelection(context, operation);
    return { ...compared, changed: operation.selected - compared.unchanged, at: context.now().toISOString() };
  });
});
