import { reconciliationEndpoints } from '@/contract/api/reconciliation';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { readSubjects } from './readings';
import { checkReport, inboxReport } from './reports';

export const getReconciliation = defineAction(
  reconciliationEndpoints.getReconciliation,
  async (context, { name }) => {
    const { inboxes, checks } = await readSubjects(context, [requireSource(context, name)]);
    return { inboxes: inboxes.map(inboxReport), checks: checks.map(checkReport) };
  },
);
