import { and, eq, sql } from 'drizzle-orm';
import type { Health } from '@/contract/health';
import type { Context } from '@/core/context';
import { readHealth } from '@/core/health/read-health';
import type { BriefOperation } from '@/core/operations/stored-operation';
import { notices, type Stakes, type Told } from '@/db/schema/alerts';
import { type AlertConfig, type LiveConfigs, receiversOf, type Wishes } from './alert-configs';
import { noticeOf, queueNotice, type StoredAlert } from './queue-notice';
import { readStakes } from './request-stakes';
import { coversSource, isWantedBy } from './routes';

/** What a receiver is to be told now; undefined for nothing. */
function nextFor(
  wishes: Wishes,
  { condition }: StoredAlert,
  last: Told | undefined,
  { now, waitedMs, severity }: { now: Date; waitedMs: number; severity: Told['severity'] },
): Told | undefined {
  const { repeatEvery = Infinity, escalateAfter = Infinity } = wishes.requests ?? {};
  const escalated = !!last?.escalated || (waitedMs >= escalateAfter && coversSource(wishes, condition));
  // A receiver that has been told that it is critical is never told less.
  const isCritical = escalated || severity === 'critical' || last?.severity === 'critical';
  const isDue = last
    ? escalated !== last.escalated ||
      (isCritical && last.severity !== 'critical') ||
      now.getTime() - Date.parse(last.at) >= repeatEvery
    : escalated || isWantedBy(wishes, { ...condition, severity });
  if (!isDue) return undefined;
  const repeat = last ? last.repeat + 1 : 0;
  return { at: now.toISOString(), severity: isCritical ? 'critical' : 'warning', repeat, escalated };
}

/** The first release kept no record, and told those who wanted it. */
function whoWasTold(
  configs: LiveConfigs,
  { told, announced, condition, since }: StoredAlert,
): Map<string, Told> {
  if (told || !announced) return new Map(Object.entries(told ?? {}));
  const first = { at: since.toISOString(), severity: condition.severity, repeat: 0, escalated: false };
  return new Map(
    [...receiversOf(configs)].flatMap(([name, wishes]) =>
      isWantedBy(wishes, condition) ? [[name, first]] : [],
    ),
  );
}

async function isQueued({ store }: Context, receiver: string, { id }: StoredAlert): Promise<boolean> {
  const ofAlert = sql`${notices.notice} ->> 'alertId' = ${id}::text`;
  return (await store.$count(notices, and(eq(notices.receiver, receiver), ofAlert))) > 0;
}

/**
 * Queues the notices of a waiting request that are due: its first, a repeat or an escalation. It returns who has now been
 * told, which must be stored in the same transaction.
 */
export async function tellOfRequest(
  context: Context,
  configs: LiveConfigs,
  alert: StoredAlert,
  request: BriefOperation,
  readings: Health[],
): Promise<Record<string, Told>> {
  const told = whoWasTold(configs, alert);
  const { source, sourceGroup, submittedAt } = request;
  const isOwn = context.sources.has(source) || context.groups.has(source);
  const has = ({ sources }: AlertConfig): boolean => Object.hasOwn(sources, sourceGroup ?? source);
  // A replica that has the source can say what is at stake.
  if (!has(configs.own) && configs.all.some(has)) return Object.fromEntries(told);

  let health = readings.find(({ name }) => name === source);
  const readOwn = async (): Promise<Health | undefined> =>
    (health ??= isOwn ? await readHealth(context, source) : undefined);
  const { requestSeverity } = context.config.alerts;
  const isCritical =
    requestSeverity === 'source'
      ? (await readOwn())?.verdict.level === 'critical'
      : requestSeverity === 'critical';
  const now = context.now();
  const waitedMs = now.getTime() - (submittedAt ?? alert.since).getTime();
  let stakes: Stakes | undefined;
  for (const [receiver, wishes] of receiversOf(configs)) {
    const next = nextFor(wishes, alert, told.get(receiver), {
      now,
      waitedMs,
      severity: isCritical ? 'critical' : 'warning',
    });
    // Repeats must not pile up for a receiver that is down.
    if (!next || (next.repeat > 0 && (await isQueued(context, receiver, alert)))) continue;
    stakes ??= await readStakes(context, request, await readOwn());
    await queueNotice(context, receiver, {
      ...noticeOf(context, alert, 'firing'),
      severity: next.severity,
      stakes,
      ...(next.repeat > 0 && { repeat: next.repeat }),
      ...(next.escalated && { escalated: true }),
    });
    told.set(receiver, next);
  }
  return Object.fromEntries(told);
}

/** To exactly those who heard of it, whatever has become of their settings or of its source's verdict. */
export async function tellOfEnd(context: Context, configs: LiveConfigs, alert: StoredAlert): Promise<void> {
  for (const [receiver, { severity }] of whoWasTold(configs, alert))
    if (receiversOf(configs).has(receiver) || !configs.isComplete)
      await queueNotice(context, receiver, { ...noticeOf(context, alert, 'resolved'), severity });
}
