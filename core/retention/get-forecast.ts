import { retentionEndpoints } from '@/contract/api/retention';
import { defineAction } from '@/core/action';
import { readHolds } from '@/core/protection/holds';
import { sharedReport } from '@/core/reports';
import { bindingOf } from '@/core/sources/binding';
import { readForecast } from './forecast';
import { latestChangeOf } from './past-runs';
import { requireSourceOrGroup } from '@/core/sources/groups';

export const getForecast = defineAction(retentionEndpoints.getForecast, async (context, { name }) => {
  const source = requireSourceOrGroup(context, name);
  const holds = await readHolds(context, source.id);
  const report = [
    'forecast',
    name,
    bindingOf(context, source.settings).policy,
    holds.length,
    holds.at(-1)?.id,
    await latestChangeOf(context, source),
  ];
  return sharedReport(context, report.join(' '), () => readForecast(context, source));
});
