import { minute, second } from '@/contract/duration';
import { expireArchives } from '@/core/archive/expire-archives';
import type { Context } from '@/core/context';
import { holdLease } from '@/core/leases';
import { policyHashOf } from '@/core/operations/binding';
import { repeat } from '@/core/repeat';
import { forgetStaleReports } from '@/core/reports';
import { policies } from '@/db/schema/retention';
import type { ApprovedPolicy } from './policy';
import { ticksAfter, whyResting } from './schedule';
import { startPolicyRun } from './start-policy-run';

export async function startDueRuns(context: Context): Promise<void> {
  for (const policy of await context.store.select().from(policies)) {
    const source = context.sources.get(policy.source);
    const retention = source?.settings.retention;
    if (!retention || !source.settings.writable || policy.hash !== policyHashOf(context, source.settings))
      continue;
    const isDue = ({ ranThrough }: ApprovedPolicy): boolean =>
      ticksAfter(retention, ranThrough).some((tick) => tick <= context.now());
    if (isDue(policy) && !whyResting(retention, context.now())) await startPolicyRun(context, source, isDue);
  }
}

async function tidyStore(context: Context, signal: AbortSignal): Promise<void> {
  if (!(await holdLease(context, 'archive expiry'))) return;
  await forgetStaleReports(context);
  for (const source of context.sources.values()) await expireArchives(context, source, signal);
}

/** The scheduler: starts each approved policy's runs, and expires archives. */
export async function runRetention(context: Context, signal: AbortSignal): Promise<void> {
  await Promise.all([
    repeat(context, second, signal, () => startDueRuns(context)),
    repeat(context, minute, signal, () => tidyStore(context, signal)),
  ]);
}
