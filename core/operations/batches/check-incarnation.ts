import { isDeepStrictEqual } from 'node:util';
import { eq } from 'drizzle-orm';
import {
  eventBetween,
  type Incarnation,
  mayLoseCommits,
  reloadsRows,
  type SourceEvent,
  sourceEventSentences,
} from '@/contract/incarnation';
import { countOf } from '@/contract/wording';
import { asSystem, type Context, inTransaction } from '@/core/context';
import { endOperation } from '@/core/operations/end-operation';
import { lastPosition } from '@/core/operations/frozen-rows';
import { doubtPartitions } from '@/core/operations/partitions/stored-partitions';
import { stopRun } from '@/core/operations/stop-run';
import {
  auditOperation,
  loadOperation,
  lockOperation,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { operationRows, type StoredSourceEvent } from '@/db/schema/operations';
import { findUnconfirmedBatch } from './batch-records';
import { correctBatches, type Correction, findCorrections } from './recheck-batches';

function describeEvent(
  event: SourceEvent,
  { rolledBack, unknown }: Record<Correction['status'], number>,
): string {
  return [
    sourceEventSentences[event],
    rolledBack > 0 && `It has lost the change of ${countOf(rolledBack, 'row')}.`,
    unknown > 0 && `Whether it has kept the change of ${countOf(unknown, 'row')} is unknown.`,
    rolledBack + unknown === 0 && 'No change was lost because of it.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** An event that lost nothing must not take the place of the one that explains the rolled-back or unknown rows. */
async function sourceEventAfter(
  context: Context,
  seen: StoredOperation,
  now: Incarnation,
  event: SourceEvent,
  hasLostRows: boolean,
): Promise<StoredSourceEvent> {
  const earlier = seen.sourceEvent;
  const named =
    earlier && !hasLostRows && seen.rolledBack + seen.unknown > 0
      ? earlier
      : { type: event, at: context.now().toISOString() };
  // A failover can hide a truncation, since only the gravest event is named.
  if (!reloadsRows(event) && seen.incarnation?.files === now.files)
    return { ...named, emptying: earlier?.emptying };
  const through = await lastPosition(context, seen, eq(operationRows.status, 'applied'));
  return { ...named, emptying: { type: reloadsRows(event) ? event : 'rewritten', through } };
}

/** Call it with the operation locked. A restart or a rewrite that lost nothing stops nothing. */
async function meetEvent(
  context: Context,
  seen: StoredOperation,
  now: Incarnation,
  event: SourceEvent,
  corrections: Correction[],
): Promise<void> {
  const moved = await correctBatches(context, seen, corrections);
  const stopsWork = mayLoseCommits(event) || corrections.length > 0;
  if (!stopsWork && event === 'restarted') return;
  const sourceEvent = await sourceEventAfter(context, seen, now, event, corrections.length > 0);
  await updateOperation(context, seen, { sourceEvent });
  if (!stopsWork) return;

  const operation = await loadOperation(context, seen.id);
  await doubtPartitions(context, operation);
  const reason = describeEvent(event, moved);
  await auditOperation(context, operation, {
    action: 'operation.rechecked',
    reason,
    detail: { event, ...moved },
  });
  if (operation.finishedAt) return;
  if (event === 'replaced') await endOperation(context, operation, 'fail', reason);
  else await stopRun(context, operation, 'sourceEvent', reason);
}

/**
 * If the source's database is in another incarnation than the operation last saw, checks its batches against the rows,
 * corrects its counts and stops it. Returns whether it is, since what the caller has read is then out of date.
 */
export async function checkIncarnation(
  outer: Context,
  seen: StoredOperation,
  now: Incarnation,
): Promise<boolean> {
  const event = seen.incarnation ? eventBetween(seen.incarnation, now) : undefined;
  if (seen.incarnation && !event) return false;
  const corrections = event ? await findCorrections(outer, seen, event) : [];
  await inTransaction(asSystem(outer, 'runner'), async (context) => {
    const operation = await lockOperation(context, seen.id);
    const isCurrent =
      isDeepStrictEqual(operation.incarnation, seen.incarnation) &&
      operation.applied === seen.applied &&
      !(await findUnconfirmedBatch(context, operation));
    if (!isCurrent) return;
    await updateOperation(context, operation, { incarnation: now });
    if (event) await meetEvent(context, operation, now, event, corrections);
  });
  return true;
}
