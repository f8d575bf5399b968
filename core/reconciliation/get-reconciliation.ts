import { reconciliationEndpoints } from '@/contract/api/reconciliation';
import { defineAction } from '@/core/action';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { isGroup, membersOf } from '@/core/sources/source';
import { groupCheckReports, groupInboxReports } from './group-reports';
import { readSubjects } from './readings';
import { checkReport, inboxReport } from './reports';

export const getReconciliation = defineAction(
  reconciliationEndpoints.getReconciliation,
  async (context, { name }) => {
    const source = requireSourceOrGroup(context, name);
    const { inboxes, checks } = await readSubjects(context, membersOf(source));
    if (isGroup(source))
      return { inboxes: groupInboxReports(source, inboxes), checks: groupCheckReports(source, checks) };
    return { inboxes: inboxes.map(inboxReport), checks: checks.map(checkReport) };
  },
);
