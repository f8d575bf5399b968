import { and, eq, lte } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { retentionName } from '@/core/policies/approval';
import { whyResting } from '@/core/policies/schedule';
import { locateForHolds } from '@/core/protection/places';
import { repeat } from '@/core/repeat';
import { forgetStaleReports } from '@/core/reports';
import { policies } from '@/db/schema/retention';
import { tidyArchives } from './archives/tidy-archives';
import { pruneOperations } from './prune-operations';
import { startPolicyRun } from './start-policy-run';
import { findSourceOrGroup } from '@/core/sources/groups';

export async function startDueRuns(context: Context): Promise<void> {
  const now = context.now();
  const isDue = and(eq(policies.name, retentionName), lte(policies.dueAt, now));
  for (const { sourceId } of await context.store.select().from(policies).where(isDue)) {
    const source = findSourceOrGroup(context, sourceId);
    const retention = source?.settings.retention;
    if (!retention || !source.settings.writable || whyResting(retention, now)) continue;
    await startPolicyRun(context, source, ({ dueAt }) => dueAt !== null && dueAt <= now);
  }
}

async function tidyStore(context: Context, signal: AbortSignal): Promise<void> {
  if (!(await holdLease(context, 'archive expiry'))) return;
  await forgetStaleReports(context);
  await locateForHolds(context);
  await tidyArchives(context, signal);
  await pruneOperations(context, signal);
}

/** The scheduler: starts each approved policy's runs, and expires archives. */
export async function runRetention(context: Context, signal: AbortSignal): Promise<void> {
  await Promise.all([
    repeat(context, second, signal, () => startDueRuns(context)),
    repeat(context, minute, signal, () => tidyStore(context, signal)),
  ]);
}
