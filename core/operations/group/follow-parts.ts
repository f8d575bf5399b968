// How an operation on a group follows from what its parts have done. Each function is called with the parent locked.
import { and, eq, isNull, sql } from 'drizzle-orm';
import type { Certificate } from '@/contract/erasure';
import { kindTraits } from '@/contract/kinds';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { whyUnauthorized } from '@/core/operations/approval-rules';
import { endOperation } from '@/core/operations/end-operation';
import { tallyOutcomes } from '@/core/operations/outcomes/tally-outcomes';
import { hasPartition } from '@/core/operations/partitions/stored-partitions';
import { awaitsCanary } from '@/core/operations/runner/canary';
import { leastDecided } from '@/core/operations/runner/sample-outcomes';
import { stopRun } from '@/core/operations/stop-run';
import {
  auditOperation,
  type StoredOperation,
  targetOf,
  updateOperation,
} from '@/core/operations/stored-operation';
import { unendedStatuses } from '@/core/operations/transitions';
import { operations } from '@/db/schema/operations';
import { finishGroupDryRun } from './finish-group-dry-run';
import type { PartState } from './part-states';
import { isIncluded, memberOf, nameMembers, partsOf, readParts } from './parts';

async function begin(context: Context, parent: StoredOperation): Promise<void> {
  const why = await whyUnauthorized(context, parent);
  if (why) return endOperation(context, parent, 'fail', why);
  // An erasure must search every member again. For other kinds, a large group would fill the store with empty parts.
  const isEmpty = and(
    eq(operations.selected, 0),
    isIncluded,
    sql`${hasPartition({ status: 'planned' })} is not true`,
  );
  if (!kindTraits[parent.kind].erases)
    await context.store.delete(operations).where(partsOf(parent, isEmpty, isNull(operations.startedAt)));
  await updateOperation(context, parent, { startedAt: context.now() });
  await auditOperation(context, parent, {
    action: 'operation.started',
    detail: { selected: parent.selected },
  });
}

/** A member's own reason can quote a row, so it is shown and not audited. */
async function stopLike(context: Context, parent: StoredOperation, part: PartState): Promise<void> {
  const member = memberOf(parent, part);
  await stopRun(context, parent, part.stop ?? 'rowErrors', `The run paused itself in ${member}.`);
  await updateOperation(context, parent, { statusReason: `${member}: ${part.statusReason}` });
}

/** A member with few rows is done before any can die again, so their share is also judged over all members. */
async function stopIfDeadAgain(context: Context, parent: StoredOperation): Promise<boolean> {
  const dead = parent.undelivered - parent.acceptedThrough;
  const decided = parent.delivered + dead;
  if (decided < leastDecided || dead <= decided * targetOf(context, parent).settings.pace.maxDeadShare)
    return false;
  const { cause } = await tallyOutcomes(context, parent);
  await stopRun(
    context,
    parent,
    'deadAgain',
    `${dead} of ${countOf(decided, 'replayed row')} did not get through.`,
    cause,
  );
  return true;
}

function sumCounts<Counts extends Record<string, number>>(a: Counts, b: Counts): Counts {
  return Object.fromEntries(
    Object.entries(a).map(([name, count]) => [name, count + (b[name] ?? 0)]),
  ) as Counts;
}

async function certify(context: Context, parent: StoredOperation): Promise<void> {
  if (!parent.erasure) return;
  const certificate = (await readParts(context, parent))
    .flatMap(({ erasure }): Certificate[] => (erasure?.certificate ? [erasure.certificate] : []))
    .reduce((all, one) => ({
      ...all,
      // The earliest, since a later row of that member would not have been found.
      at: one.at < all.at ? one.at : all.at,
      erased: sumCounts(all.erased, one.erased),
      remaining: sumCounts(all.remaining, one.remaining),
    }));
  await updateOperation(context, parent, { erasure: { ...parent.erasure, certificate } });
  const { erased, remaining } = certificate;
  await auditOperation(context, parent, { action: 'erasure.certified', detail: { erased, remaining } });
}

async function end(context: Context, parent: StoredOperation, parts: PartState[]): Promise<void> {
  // No person has seen that a policy's dry run left a member out.
  const unfinished = parts.filter(
    (part) => part.status !== 'completed' && (part.isIncluded || parent.policyHash !== null),
  );
  const failed = unfinished.find(({ status }) => status !== 'cancelled');
  if (unfinished.length === 0) {
    await certify(context, parent);
    return endOperation(context, parent, 'complete', null);
  }
  const reason = `It did not finish in ${nameMembers(parent, unfinished)}.`;
  const detail = (failed ?? unfinished[0])?.statusReason ?? '';
  await endOperation(context, parent, failed ? 'fail' : 'cancel', `${reason} ${detail}`.trim(), reason);
}

async function showWaitingParts(
  context: Context,
  parent: StoredOperation,
  parts: PartState[],
): Promise<void> {
  const open = parts.filter(({ status }) => unendedStatuses.includes(status));
  const waiting = open.filter(({ statusReason }) => statusReason !== null);
  const statusReason = waiting[0] ? `${nameMembers(parent, waiting)}: ${waiting[0].statusReason}` : null;
  const failing = open.length > 0 && open.every((part) => part.failing);
  if (statusReason !== parent.statusReason || failing !== parent.failing)
    await updateOperation(context, parent, { statusReason, failing });
}

async function followRun(
  context: Context,
  parent: StoredOperation,
  parts: PartState[],
  isJudging: boolean,
): Promise<void> {
  const paused = parts.filter(({ status }) => status === 'paused');
  const isRunning = parts.some(({ status }) => status === 'running');
  // What befalls one member's database or rows stops only that member, until the others are done.
  const stopping = paused.find(({ stop }) => !isRunning || stop === 'deadAgain' || stop === 'storeRestored');
  if (stopping) return stopLike(context, parent, stopping);
  if (isRunning && !awaitsCanary(parent) && (await stopIfDeadAgain(context, parent))) return;
  // The canary is judged even if it is the whole selection.
  if (!parts.some(({ needsRunner }) => needsRunner) && !(awaitsCanary(parent) && parent.applied > 0))
    return end(context, parent, parts);
  if (!isJudging) await showWaitingParts(context, parent, parts);
}

/** `isJudging`: the canary's rows are out, and the parent already says that it waits for their verdict. */
export async function followParts(
  context: Context,
  parent: StoredOperation,
  parts: PartState[],
  isJudging: boolean,
): Promise<void> {
  const { status, startedAt } = parent;
  if (status === 'running')
    return startedAt ? followRun(context, parent, parts, isJudging) : begin(context, parent);
  if (status === 'previewing')
    return parts.some((part) => part.status === 'previewing')
      ? undefined
      : finishGroupDryRun(context, parent);
  const isAwaited = status === 'previewed' || status === 'awaitingApproval';
  if (isAwaited && !parts.some((part) => unendedStatuses.includes(part.status)))
    await endOperation(
      context,
      parent,
      'expire',
      parts.find((part) => part.isIncluded)?.statusReason ?? null,
      null,
    );
}
