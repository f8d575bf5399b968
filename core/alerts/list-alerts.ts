import { count, sql } from 'drizzle-orm';
import { type Alert, alertEndpoints, type ReceiverStatus } from '@/contract/api/alerts';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';
import { alerts, notices } from '@/db/schema/alerts';
import { ruleSentence } from './rule-conditions';
import { isSilenced, readSilences } from './silences';

async function describeReceivers({ store, config }: Context): Promise<ReceiverStatus[]> {
  const queues = await store
    .select({
      name: notices.receiver,
      waiting: count(),
      problem: sql<string | null>`max(${notices.problem})`,
    })
    .from(notices)
    .groupBy(notices.receiver);
  return Object.entries(config.alerts.receivers).map(([name, { slack, pagerDuty }]) => ({
    type: slack ? 'slack' : pagerDuty ? 'pagerDuty' : 'webhook',
    ...(queues.find((queue) => queue.name === name) ?? { name, waiting: 0, problem: null }),
  }));
}

/** Firing alerts sort first, and critical ones before warnings. */
function rankOf({ status, severity }: Alert): number {
  return (status === 'firing' ? 0 : 2) + (severity === 'critical' ? 0 : 1);
}

export const listAlerts = defineAction(alertEndpoints.listAlerts, async (context) => {
  const silences = (await readSilences(context)).filter(({ source }) => context.sources.has(source));
  const items = (await context.store.select().from(alerts).orderBy(alerts.since, alerts.key)).flatMap(
    ({ id, condition, firing, since }): Alert[] => {
      const { source, rule, severity, message, path } = condition;
      if (rule === null || !context.sources.has(source)) return [];
      const status = isSilenced(condition, silences) ? 'silenced' : firing ? 'firing' : 'pending';
      return [{ id, source, rule, severity, status, message, path, since: since.toISOString() }];
    },
  );
  items.sort((a, b) => rankOf(a) - rankOf(b));
  const rules = Object.entries(context.config.alerts.rules)
    .filter(([, { sources }]) => sources?.some((source) => context.sources.has(source)) ?? true)
    .map(([name, rule]) => ({ name, severity: rule.severity, sentence: ruleSentence(rule) }));
  return { items, silences, rules, receivers: await describeReceivers(context) };
});
