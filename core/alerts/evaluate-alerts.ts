import { isDeepStrictEqual } from 'node:util';
import { eq, sql } from 'drizzle-orm';
import type { Health, MemberHealth } from '@/contract/health';
import { type Context, inTransaction } from '@/core/context';
import { readGroup } from '@/core/health/groups/group-readings';
import { readAllHealth } from '@/core/health/read-health';
import { lockName } from '@/db/advisory-lock';
import { alerts, type Notice } from '@/db/schema/alerts';
import { exchangeConfigs, judgeOf, type LiveConfigs, receiversOf } from './alert-configs';
import { withMembers } from './group-conditions';
import { readOperationConditions, type Waiting } from './operation-conditions';
import { noticeOf, queueNotice, type StoredAlert } from './queue-notice';
import { tellOfEnd, tellOfRequest } from './request-notices';
import { isWantedBy, routeIn, routeOf } from './routes';
import { evaluateRule } from './rule-conditions';
import { isSilenced, readSilences } from './silences';
import { whyResolved } from './why-resolved';
import { keepResolved } from './resolved-alerts';

async function announce(
  context: Context,
  configs: LiveConfigs,
  alert: StoredAlert,
  status: Notice['status'],
): Promise<void> {
  const notice = noticeOf(context, alert, status);
  for (const [receiver, wishes] of receiversOf(configs))
    if (isWantedBy(wishes, notice)) await queueNotice(context, receiver, notice);
}

/** The conditions that are known to be true now, of the operations and of the rules that this replica judges. */
async function readConditions(
  context: Context,
  configs: LiveConfigs,
  readings: Health[],
  stored: Map<string, StoredAlert>,
  ofOperations: Waiting[],
): Promise<Map<string, Waiting>> {
  const active = [...ofOperations];
  for (const health of readings) {
    const group = context.groups.get(health.name);
    let members: MemberHealth[] | undefined;
    for (const [name, rule] of Object.entries(context.config.alerts.rules)) {
      if (judgeOf(configs, health.name, name) !== configs.own) continue;
      for (const one of evaluateRule(name, rule, health, (key) => stored.get(key)?.condition)) {
        members ??= group && (await readGroup(context, group)).members;
        active.push(members ? withMembers(rule, one, members, stored.get(one.key)?.condition) : one);
      }
    }
  }
  return new Map(active.map((one) => [one.key, one]));
}

/** For a stored alert whose condition was not seen this time. */
async function endIfOver(
  context: Context,
  configs: LiveConfigs,
  readings: Health[],
  alert: StoredAlert,
): Promise<void> {
  const { key, firing, announced, condition } = alert;
  const judge = condition.rule === null ? undefined : judgeOf(configs, condition.source, condition.rule);
  if (judge && judge !== configs.own) return;
  const health = readings.find(({ name }) => name === condition.source);
  // A pending alert needs no evidence: its condition must be seen to hold without a break.
  const message = firing ? await whyResolved(context, configs, health, alert) : condition.message;
  if (message === undefined) return;
  await context.store.delete(alerts).where(eq(alerts.key, key));
  await keepResolved(context, alert, message);
  const ended = { ...alert, condition: { ...condition, message } };
  if (condition.kind === 'request') await tellOfEnd(context, configs, ended);
  else if (announced) await announce(context, configs, ended, 'resolved');
}

/**
 * Opens, fires and resolves alerts. A change and its notices commit together, on one replica at a time. Returns how many
 * of them are about operations.
 */
export function evaluateAlerts(outer: Context, scope: 'all' | 'rules' = 'all'): Promise<number> {
  return inTransaction(outer, async (context) => {
    const { store } = context;
    await lockName(store, 'alerts');
    const now = context.now();
    const configs = await exchangeConfigs(context);
    const readings = await readAllHealth(context);
    const silences = await readSilences(context);
    const isInScope = scope === 'rules' ? sql`${alerts.condition} ->> 'rule' is not null` : undefined;
    const stored = new Map(
      (await store.select().from(alerts).where(isInScope)).map((alert) => [alert.key, alert]),
    );
    const ofOperations = scope === 'all' ? await readOperationConditions(context) : [];
    const active = await readConditions(context, configs, readings, stored, ofOperations);

    for (const alert of stored.values())
      if (!active.has(alert.key)) await endIfOver(context, configs, readings, alert);
    for (const { key, condition, forMs, request } of active.values()) {
      const before = stored.get(key);
      const { id, since } = before ?? { id: crypto.randomUUID(), since: now };
      const firing = before?.firing || now.getTime() - since.getTime() >= forMs;
      const alert = {
        key,
        id,
        condition: {
          ...condition,
          ...(before?.announced ? routeIn(before.condition) : routeOf(configs, condition.source)),
        },
        since,
        firing,
        told: before?.told ?? null,
        firedAt: before?.firing ? before.firedAt : firing ? now : null,
        announced: before?.announced || (firing && !isSilenced(condition, silences)),
      };
      if (request && alert.announced) {
        const soFar = { ...alert, announced: !!before?.announced };
        alert.told = await tellOfRequest(context, configs, soFar, request, readings);
      }
      if (isDeepStrictEqual(alert, before)) continue;
      await store.insert(alerts).values(alert).onConflictDoUpdate({ target: alerts.key, set: alert });
      if (!request && alert.announced && !before?.announced)
        await announce(context, configs, alert, 'firing');
    }
    return ofOperations.length;
  });
}
