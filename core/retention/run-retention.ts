import { lte } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import { type Context, findSource } from '@/core/context';
import { holdLease } from '@/core/leases';
import { whyResting } from '@/core/policies/schedule';
import { locateForHolds } from '@/core/protection/places';
import { repeat } from '@/core/repeat';
import { forgetStaleReports } from '@/core/reports';
import { policies } from '@/db/schema/retention';
import { tidyArchives } from './archives/tidy-archives';
import { startPolicyRun } from './start-policy-run';

export async function startDueRuns(context: Context): Promise<void> {
  const now = context.now();
  for (const { sourceId } of await context.store.select().from(policies).where(lte(policies.dueAt, now))) {
    const source = findSource(context, sourceId);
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
}

/** The scheduler: starts each approved policy's runs, and expires archives. */
export async function runRetention(context: Context, signal: AbortSignal): Promise<void> {
  await Promise.all([
    repeat(context, second, signal, () => startDueRuns(context)),
    repeat(context, minute, signal, () => tidyStore(context, signal)),
  ]);
}
