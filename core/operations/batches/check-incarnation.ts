import { isDeepStrictEqual } from 'node:util';
import {
  eventBetween,
  type Incarnation,
  mayLoseCommits,
  type SourceEvent,
  sourceEventSentences,
} from '@/contract/incarnation';
import { countOf } from '@/contract/wording';
import { asSystem, type Context, inTransaction } from '@/core/context';
import { endOperation } from '@/core/operations/end-operation';
import { stopRun } from '@/core/operations/stop-run';
import {
  auditOperation,
  loadOperation,
  lockOperation,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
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
    rolledBack + unknown === 0 && 'None of the changes so far were lost.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** Call it with the operation locked. A restart or a rewrite that lost nothing stops nothing. */
async function meetEvent(
  context: Context,
  seen: StoredOperation,
  event: SourceEvent,
  corrections: Correction[],
): Promise<void> {
  const moved = await correctBatches(context, seen, corrections);
  const stopsWork = mayLoseCommits(event) || corrections.length > 0;
  if (!stopsWork && event === 'restarted') return;
  await updateOperation(context, seen, { sourceEvent: { type: event, at: context.now().toISOString() } });
  if (!stopsWork) return;

  const operation = await loadOperation(context, seen.id);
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
    if (event) await meetEvent(context, operation, event, corrections);
  });
  return true;
}
