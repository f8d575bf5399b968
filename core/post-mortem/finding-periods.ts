import { and, asc, eq, gte, inArray, lt, lte, or, sql } from 'drizzle-orm';
import type { PastFinding } from '@/contract/api/post-mortem';
import { day, minute, second } from '@/contract/duration';
import { type Finding, type Health, severities } from '@/contract/health';
import { limits } from '@/contract/limits';
import { type Context, inTransaction } from '@/core/context';
import { readAllHealth } from '@/core/health/read-health';
import { holdLease } from '@/core/leases';
import { repeat } from '@/core/repeat';
import { requireSourceOrGroup } from '@/core/sources/groups';
import type { SourceOrGroup } from '@/core/sources/source';
import { lockName } from '@/db/advisory-lock';
import { findingPeriods } from '@/db/schema/health';
import { sourceNameOf } from '@/db/schema/sources';
import { alertConfigName } from '@/core/alerts/alert-configs';

const everyMs = 5 * second;
/** A finding that comes back this soon, or after a restart, goes on in the same period. */
const longestBreakMs = 2 * minute;

/** Each is raised only once rows have waited for a while, so its cause is as old as the oldest of them. */
const ofWaitingRows = [
  'relay-stopped',
  'falling-behind',
  'overdue',
  'undelivered',
  'poison-row',
  'blocked-aggregate',
];

function beginningOf({ code, since }: Finding, { dueAgeSeconds: { value, at } }: Health, now: Date): Date {
  const dueSince =
    ofWaitingRows.includes(code) && value !== null
      ? Date.parse(at ?? now.toISOString()) - value * second
      : Infinity;
  return new Date(Math.min(now.getTime(), since ? Date.parse(since) : Infinity, Math.max(dueSince, 0)));
}

/** Begins or extends a period for each finding of a fresh reading. */
export function recordFindings(outer: Context): Promise<void> {
  return inTransaction(outer, async (context) => {
    const { store } = context;
    await lockName(store, 'finding periods');
    const now = context.now();
    const recent = await store
      .select()
      .from(findingPeriods)
      .where(gte(findingPeriods.lastSeenAt, new Date(now.getTime() - longestBreakMs)));
    const keyOf = (sourceId: string, { code, subject }: Pick<Finding, 'code' | 'subject'>): string =>
      JSON.stringify([sourceId, code, subject]);
    const open = new Map(recent.map((period) => [keyOf(period.sourceId, period.finding), period]));

    const unchanged = [];
    for (const health of (await readAllHealth(context)).filter(({ stale }) => !stale)) {
      const { id: sourceId } = requireSourceOrGroup(context, health.name);
      for (const raised of health.findings) {
        const { code, subject, severity, message } = raised;
        const finding = { code, subject, severity, message };
        const period = open.get(keyOf(sourceId, finding));
        if (!period)
          await store.insert(findingPeriods).values({
            sourceId,
            finding,
            beganAt: beginningOf(raised, health, now),
            firstSeenAt: now,
            lastSeenAt: now,
          });
        else if (
          message === period.finding.message ||
          severities.indexOf(severity) > severities.indexOf(period.finding.severity)
        )
          unchanged.push(period.id);
        else
          await store
            .update(findingPeriods)
            .set({ finding, lastSeenAt: now })
            .where(eq(findingPeriods.id, period.id));
      }
    }
    await store.update(findingPeriods).set({ lastSeenAt: now }).where(inArray(findingPeriods.id, unchanged));
    await store
      .delete(findingPeriods)
      .where(lt(findingPeriods.lastSeenAt, new Date(now.getTime() - limits.pastDays * day)));
  });
}

export function runFindingPeriods(context: Context, signal: AbortSignal): Promise<void> {
  return repeat(context, everyMs, signal, async () => {
    if (await holdLease(context, `findings ${alertConfigName(context)}`)) await recordFindings(context);
  });
}

/** Oldest first. A notice that was there before the range is left out: it is the source's normal state. */
export async function readFindingsBetween(
  context: Context,
  sources: SourceOrGroup[],
  from: Date,
  to: Date,
  most: number,
): Promise<PastFinding[]> {
  const { sourceId, finding, firstSeenAt, lastSeenAt } = findingPeriods;
  const periods = await context.store
    .select({ period: findingPeriods, source: sourceNameOf(sourceId) })
    .from(findingPeriods)
    .where(
      and(
        inArray(
          sourceId,
          sources.map(({ id }) => id),
        ),
        lte(firstSeenAt, to),
        gte(lastSeenAt, from),
        or(sql`${finding} ->> 'severity' <> 'notice'`, gte(firstSeenAt, from)),
      ),
    )
    .orderBy(asc(firstSeenAt), asc(findingPeriods.id))
    .limit(most);
  return periods.map(({ period, source }) => {
    const { code, severity, message } = period.finding;
    return {
      source,
      code,
      severity,
      message,
      beganAt: period.beganAt.toISOString(),
      firstSeenAt: period.firstSeenAt.toISOString(),
      lastSeenAt: period.lastSeenAt.toISOString(),
      isOpen: context.now().getTime() - period.lastSeenAt.getTime() <= 2 * everyMs,
    };
  });
}
