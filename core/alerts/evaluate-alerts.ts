import { isDeepStrictEqual } from 'node:util';
import { eq } from 'drizzle-orm';
import { type Context, inTransaction } from '@/core/context';
import { readAllHealth } from '@/core/health/read-health';
import { lockName } from '@/db/advisory-lock';
import { alerts, type Notice, notices } from '@/db/schema/alerts';
import { readOperationConditions } from './operation-conditions';
import { evaluateRule, type ActiveCondition } from './rule-conditions';
import { isSilenced, readSilences } from './silences';

type StoredAlert = typeof alerts.$inferSelect;

async function announce(
  context: Context,
  { id, condition: { path, ...condition } }: StoredAlert,
  status: Notice['status'],
): Promise<void> {
  const notice = {
    ...condition,
    alertId: id,
    status,
    link: context.publicUrl + path,
    at: context.now().toISOString(),
  };
  for (const [receiver, { kinds, severity, sources }] of Object.entries(context.config.alerts.receivers)) {
    const isWanted =
      kinds.includes(notice.kind) &&
      (severity === 'warning' || notice.severity === 'critical') &&
      (sources?.includes(notice.source) ?? true);
    if (isWanted) await context.store.insert(notices).values({ receiver, notice, dueAt: context.now() });
  }
}

/** The conditions that are true now. `uncertain` names each source and rule for which the readings do not say. */
async function readConditions(
  context: Context,
): Promise<{ active: Map<string, ActiveCondition>; uncertain: Set<string> }> {
  const active = await readOperationConditions(context);
  const uncertain = new Set<string>();
  for (const health of await readAllHealth(context)) {
    for (const [name, rule] of Object.entries(context.config.alerts.rules)) {
      const evaluation = evaluateRule(name, rule, health);
      active.push(...evaluation.active);
      if (!evaluation.isCertain) uncertain.add(`${health.name} ${name}`);
    }
  }
  return { active: new Map(active.map((one) => [one.key, one])), uncertain };
}

/** Opens, fires and resolves alerts. A change and its notices commit together, on one replica at a time. */
export function evaluateAlerts(outer: Context): Promise<void> {
  return inTransaction(outer, async (context) => {
    const { store } = context;
    await lockName(store, 'alerts');
    const now = context.now();
    const { active, uncertain } = await readConditions(context);
    const silences = await readSilences(context);
    const stored = new Map((await store.select().from(alerts)).map((alert) => [alert.key, alert]));

    for (const alert of stored.values()) {
      const { key, firing, announced, condition } = alert;
      // A firing alert stays firing while its figure is unknown.
      if (active.has(key) || (firing && uncertain.has(`${condition.source} ${condition.rule}`))) continue;
      await store.delete(alerts).where(eq(alerts.key, key));
      if (announced) await announce(context, alert, 'resolved');
    }
    for (const { key, condition, forMs } of active.values()) {
      const before = stored.get(key);
      const { id, since } = before ?? { id: crypto.randomUUID(), since: now };
      const firing = before?.firing || now.getTime() - since.getTime() >= forMs;
      const alert = {
        key,
        id,
        condition,
        since,
        firing,
        announced: before?.announced || (firing && !isSilenced(condition, silences)),
      };
      if (isDeepStrictEqual(alert, before)) continue;
      await store.insert(alerts).values(alert).onConflictDoUpdate({ target: alerts.key, set: alert });
      if (alert.announced && !before?.announced) await announce(context, alert, 'firing');
    }
  });
}
