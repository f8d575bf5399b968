import { and, eq, isNotNull, ne, or } from 'drizzle-orm';
import { day, minute, second } from '@/contract/duration';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { asSystem, type Context, findSource, inTransaction } from '@/core/context';
import { ofOperation } from '@/core/operations/frozen-rows';
import { sumStoredRows } from '@/core/operations/receipt/sum-outcomes';
import { resultOf } from '@/core/operations/result';
import { stopReason } from '@/core/operations/stop-run';
import {
  auditOperation,
  doneCount,
  lockOperation,
  operationColumns,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { findOwnDatabase } from '@/core/operations/why-void';
import { operationRows, operations } from '@/db/schema/operations';
import { isSourceError, isTemporary } from '@/outbox/source-error';
import { awaitsInbox, storeInboxAnswers } from './inbox-answers';
import { isFollowed, storeOutcomes } from './store-outcomes';
import { countOutcomes, describeFailedCanary, tallyOutcomes } from './tally-outcomes';

/** While a replay runs, its rows are looked up this often. Its own checks look at a sample far more often. */
export const followRunningMs = 30 * second;

function isPastFollowing(context: Context, { sourceId, finishedAt }: StoredOperation): boolean {
  const followFor = findSource(context, sourceId)?.settings.pace.followFor ?? day;
  return finishedAt !== null && context.now().getTime() >= finishedAt.getTime() + followFor;
}

/** Soon after the end, when most rows are decided, and less often the longer they have waited or the longer it took. */
function nextFollowAt(context: Context, { status, finishedAt }: StoredOperation, tookMs: number): Date {
  const now = context.now().getTime();
  const idleMs = finishedAt
    ? Math.min((now - finishedAt.getTime()) / 10, minute)
    : status === 'running'
      ? followRunningMs
      : 5 * second;
  return new Date(now + Math.max(idleMs, 10 * tookMs, second / 2));
}

/** An acknowledgement covers only the rows that had failed by then. */
async function storeCounts(context: Context, operation: StoredOperation): ReturnType<typeof countOutcomes> {
  const counts = await countOutcomes(context, operation);
  const isWorse = counts.undelivered > operation.undelivered;
  await updateOperation(context, operation, { ...counts, ...(isWorse && { acknowledgedAt: null }) });
  return counts;
}

/** Call it with the operation locked. */
async function endFollowing(context: Context, operation: StoredOperation): Promise<void> {
  await context.store
    .update(operationRows)
    .set({ outcome: 'waiting', outcomeDetail: 'No delivery was seen before following ended' })
    .where(and(ofOperation(operation), isFollowed));
  const counts = await storeCounts(context, operation);
  const totals = await sumStoredRows(context, operation);
  await updateOperation(context, operation, { totals, followAt: null });
  const result = resultOf({ ...operation, ...counts });
  await auditOperation(context, operation, { action: 'operation.followed', detail: { result, ...counts } });
}

function recordProgress(
  outer: Context,
  { id }: StoredOperation,
  wasRead: boolean,
  tookMs: number,
): Promise<void> {
  return inTransaction(asSystem(outer, 'runner'), async (context) => {
    const operation = await lockOperation(context, id);
    if (!operation.followAt) return;
    if (wasRead) await updateOperation(context, operation, { followedAt: context.now() });
    const inboxes = Object.keys(findSource(context, operation.sourceId)?.settings.inboxes ?? {});
    const isOpen = and(ofOperation(operation), or(isFollowed, ...inboxes.map(awaitsInbox)));
    const hasEnded = operation.finishedAt !== null && doneCount(operation) >= operation.selected;
    if (
      hasEnded &&
      (isPastFollowing(context, operation) || (await context.store.$count(operationRows, isOpen)) === 0)
    )
      return endFollowing(context, operation);

    // The rest of a failed canary is decided after the stop, whose reason must agree with the receipt.
    const tally =
      operation.status === 'paused' &&
      operation.stop === 'canary' &&
      (await tallyOutcomes(context, operation));
    const failure = tally && tally.dead + tally.lost > 0 ? describeFailedCanary(tally) : undefined;
    await storeCounts(context, operation);
    await updateOperation(context, operation, {
      ...(failure && { statusReason: stopReason(failure.reason, failure.cause) }),
      followAt: nextFollowAt(context, operation, tookMs),
    });
  });
}

/** Stores what the source and its inboxes now say of a replay's rows. Returns why they could not be read, if so. */
export async function followReplay(
  context: Context,
  operation: StoredOperation,
): Promise<ConsoleError | undefined> {
  const { changeSummary } = operation;
  if (!operation.followAt || !changeSummary) return undefined;
  const source = findOwnDatabase(context, operation);
  const startedAt = Date.now();
  let failure = source
    ? undefined
    : new ConsoleError('not-found', 'The source is no longer in the config, or has another address.');
  let wasRead = false;
  try {
    // What a row shows after following has ended may be the work of anyone.
    if (source && !isPastFollowing(context, operation)) {
      // The inboxes first, so that a row which goes through between the two readings is not consumed and still waiting.
      await storeInboxAnswers(context, source, operation);
      wasRead = await storeOutcomes(context, source, { ...operation, changeSummary });
    }
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    failure = error;
  }
  await recordProgress(context, operation, wasRead, wasRead ? Date.now() - startedAt : 0);
  return failure;
}

/** Before an operation starts, so that what it does to their rows is not taken for their outcome. */
export async function followEarlierReplays(
  context: Context,
  { sourceId, id }: StoredOperation,
): Promise<void> {
  const followed = and(
    eq(operations.sourceId, sourceId),
    isNotNull(operations.followAt),
    ne(operations.id, id),
  );
  for (const earlier of await context.store.select(operationColumns).from(operations).where(followed)) {
    const failure = await followReplay(context, earlier);
    if (isSourceError(failure) && isTemporary(failure)) throw failure;
  }
}
