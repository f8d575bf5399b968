import { and, desc, gte, lt, lte, type SQL } from 'drizzle-orm';
import type { PastAlert } from '@/contract/api/alerts';
import { day } from '@/contract/duration';
import { limits } from '@/contract/limits';
import type { Context } from '@/core/context';
import { alerts, type Condition, resolvedAlerts } from '@/db/schema/alerts';
import { isSourceNamed, sourceIdOf, sourceNameOf } from '@/db/schema/sources';

type StoredAlert = typeof alerts.$inferSelect;

/** In the transaction that resolves it. An operation's notices are not kept, since the operation is. */
export async function keepResolved(
  { store, now }: Context,
  alert: StoredAlert,
  resolution: string,
): Promise<void> {
  const { id, condition, since, firing, firedAt, announced } = alert;
  if (!firing || condition.rule === null) return;
  await store.insert(resolvedAlerts).values({
    id,
    sourceId: sourceIdOf(condition.source),
    condition: { ...condition, resolution },
    since,
    firedAt: firedAt ?? since,
    resolvedAt: now(),
    announced,
  });
  await store
    .delete(resolvedAlerts)
    .where(lt(resolvedAlerts.resolvedAt, new Date(now().getTime() - limits.pastDays * day)));
}

function describe({
  id,
  condition,
  since,
  firedAt,
  announced,
}: Pick<StoredAlert, 'id' | 'condition' | 'since' | 'firedAt' | 'announced'>): Omit<
  PastAlert,
  'resolvedAt' | 'resolution'
> {
  const { source, rule, severity, message, path }: Condition = condition;
  const times = { since: since.toISOString(), firedAt: (firedAt ?? since).toISOString() };
  return { id, source, rule: rule ?? '', severity, message, path, ...times, wasSilenced: !announced };
}

/** Newest first. */
export async function readResolved(
  { store }: Context,
  names: string[],
  most: number,
  condition?: SQL,
): Promise<PastAlert[]> {
  const rows = await store
    .select({ alert: resolvedAlerts, source: sourceNameOf(resolvedAlerts.sourceId) })
    .from(resolvedAlerts)
    .where(and(isSourceNamed(resolvedAlerts.sourceId, names), condition))
    .orderBy(desc(resolvedAlerts.resolvedAt))
    .limit(most);
  return rows.map(({ alert, source }) => ({
    ...describe(alert),
    source,
    resolvedAt: alert.resolvedAt.toISOString(),
    resolution: alert.condition.resolution,
  }));
}

/** The alerts of these sources that fired at some time in the range, resolved or not, in the order in which they fired. */
export async function readAlertsBetween(
  context: Context,
  names: string[],
  from: Date,
  to: Date,
  most: number,
): Promise<PastAlert[]> {
  const inRange = and(lte(resolvedAlerts.firedAt, to), gte(resolvedAlerts.resolvedAt, from));
  const firing = (await context.store.select().from(alerts))
    .filter(({ firing, condition }) => firing && condition.rule !== null && names.includes(condition.source))
    .map((alert) => ({ ...describe(alert), resolvedAt: null, resolution: null }))
    .filter(({ firedAt }) => new Date(firedAt) <= to);
  return [...firing, ...(await readResolved(context, names, most, inRange))].sort((a, b) =>
    a.firedAt.localeCompare(b.firedAt),
  );
}
