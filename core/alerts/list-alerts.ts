import { type Alert, alertEndpoints } from '@/contract/api/alerts';
import { defineAction } from '@/core/action';
import { sourcesAndGroups } from '@/core/sources/groups';
import { alerts } from '@/db/schema/alerts';
import { sourcesOfRule } from './alert-configs';
import { describeReceivers } from './receivers';
import { ruleSentence } from './rule-conditions';
import { isSilenced, readSilences } from './silences';
import { limits } from '@/contract/limits';
import { readResolved } from './resolved-alerts';

/** Firing alerts sort first, and critical ones before warnings. */
function rankOf({ status, severity }: Alert): number {
  return (status === 'firing' ? 0 : 2) + (severity === 'critical' ? 0 : 1);
}

export const listAlerts = defineAction(alertEndpoints.listAlerts, async (context) => {
  const isVisible = (source: string): boolean => context.sources.has(source) || context.groups.has(source);
  const silences = (await readSilences(context)).filter(({ source }) => isVisible(source));
  const items = (await context.store.select().from(alerts).orderBy(alerts.since, alerts.key)).flatMap(
    ({ id, condition, firing, since }): Alert[] => {
      const { source, rule, severity, message, path } = condition;
      if (rule === null || !isVisible(source)) return [];
      const status = isSilenced(condition, silences) ? 'silenced' : firing ? 'firing' : 'pending';
      return [{ id, source, rule, severity, status, message, path, since: since.toISOString() }];
    },
  );
  items.sort((a, b) => rankOf(a) - rankOf(b));
  const rules = Object.entries(context.config.alerts.rules)
    .filter(
      ([, rule]) =>
        !(rule.sources ?? rule.labels) || sourcesOfRule(sourcesAndGroups(context), rule).length > 0,
    )
    .map(([name, rule]) => ({ name, severity: rule.severity, sentence: ruleSentence(rule) }));
  const visible = sourcesAndGroups(context).map(({ name }) => name);
  const resolved = await readResolved(context, visible, limits.resolvedAlertsListed);
  return { items, resolved, silences, rules, receivers: await describeReceivers(context) };
});
