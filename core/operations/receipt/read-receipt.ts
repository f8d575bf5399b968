import { sql } from 'drizzle-orm';
import { isConsoleError } from '@/contract/errors';
import { kindTraits, undoKinds } from '@/contract/kinds';
import type { Receipt } from '@/contract/receipt';
import { type Context, findSource } from '@/core/context';
import { maskerFor } from '@/core/masking/masker';
import { followReplay } from '@/core/operations/outcomes/follow-replay';
import { askInbox, rowsByBatch } from '@/core/operations/outcomes/inbox-answers';
import { readLaterOperations } from '@/core/operations/outcomes/take-rows';
import { resultOf } from '@/core/operations/result';
import {
  loadOperation,
  type StartedOperation,
  type StoredOperation,
} from '@/core/operations/stored-operation';
import { sharedReport } from '@/core/reports';
import { compareSelection } from './compare-selection';
import { hasNotRun, requireStarted, readFrozenOutcomes } from './row-outcomes';
import { sumOutcomes } from './sum-outcomes';
import { readGroupReceipt } from '@/core/operations/group/group-receipt';

/** For a replay whose inboxes' answers are not stored. */
async function askInboxesNow(context: Context, operation: StartedOperation): Promise<Receipt['consumed']> {
  const source = kindTraits[operation.kind].followsDelivery
    ? findSource(context, operation.sourceId)
    : undefined;
  if (!source) return [];
  const consumed: Receipt['consumed'] = [];
  for (const [inbox, settings] of Object.entries(source.settings.inboxes)) {
    let count: number | null = 0;
    try {
      for await (const [batchId, rows] of rowsByBatch(context, operation, sql`true`)) {
        const answers = await askInbox(context, source, settings, batchId, rows);
        count = answers && count !== null ? count + answers.consumed.length : null;
      }
    } catch (error) {
      if (!isConsoleError(error)) throw error;
      count = null;
    }
    consumed.push({ inbox, count });
  }
  return consumed;
}

async function countNewlyMatching(context: Context, operation: StartedOperation): Promise<number | null> {
  const { sweep, selection, kind, finishedAt } = operation;
  if (
    operation.erasure ||
    sweep ||
    selection.ids ||
    selection.receipt ||
    undoKinds.includes(kind) ||
    !finishedAt
  )
    return null;
  try {
    return (await compareSelection(context, operation)).newlyMatching;
  } catch (error) {
    // The rest of the receipt stands without it.
    if (isConsoleError(error)) return null;
    throw error;
  }
}

async function readAfresh(context: Context, seen: StartedOperation): Promise<Receipt> {
  const failure = await followReplay(context, seen);
  const operation = requireStarted(await loadOperation(context, seen.id));
  const { receiptIsLive, followAt, followedAt, finishedAt } = operation;
  const { followsDelivery } = kindTraits[operation.kind];
  const isLive = receiptIsLive && followsDelivery;
  const liveAnswers = isLive && { consumed: await askInboxesNow(context, operation) };
  const settings = findSource(context, operation.sourceId)?.settings;
  return {
    at: (followedAt ?? context.now()).toISOString(),
    result: resultOf(operation),
    reading: isLive ? 'live' : followAt || !finishedAt ? 'following' : 'final',
    problem: failure ? ((settings && maskerFor(settings).text(failure.message)) ?? failure.message) : null,
    ...(operation.totals ?? (await sumOutcomes(context, operation, readFrozenOutcomes(context, operation)))),
    ...liveAnswers,
    certificate: operation.erasure?.certificate,
    later: followsDelivery ? await readLaterOperations(context, operation) : [],
    newlyMatching: failure ? null : await countNewlyMatching(context, operation),
  };
}

export async function readReceipt(context: Context, operation: StoredOperation): Promise<Receipt> {
  if (!operation.startedAt) throw hasNotRun();
  const { id, status, rolledBack, unknown } = operation;
  return sharedReport(
    context,
    ['receipt', id, status, resultOf(operation), rolledBack, unknown].join(' '),
    () =>
      operation.hasParts
        ? readGroupReceipt(context, operation)
        : readAfresh(context, requireStarted(operation)),
  );
}
