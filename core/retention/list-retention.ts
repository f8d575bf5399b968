import { retentionEndpoints } from '@/contract/api/retention';
import { defineAction } from '@/core/action';
import { locateForHolds } from '@/core/protection/places';
import { listDepartedWork } from './departed-sources';
import { describeRetention } from './describe-retention';
import { sourcesAndGroups } from '@/core/sources/groups';

export const listRetention = defineAction(retentionEndpoints.listRetention, async (context) => {
  await locateForHolds(context);
  const items = await Promise.all(
    sourcesAndGroups(context).map((source) => describeRetention(context, source)),
  );
  const departed = await listDepartedWork(context);
  return { items, ...(departed.length > 0 && { departed }) };
});
