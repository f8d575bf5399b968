import { kindTraits } from '@/contract/kinds';
import { decisions, type Operation, type OperationSummary, type Signature } from '@/contract/operation';
import { freedBytesOf } from '@/contract/partitions';
import type { Context } from '@/core/context';
import type { StoredSignature } from '@/db/schema/operations';
import { isWaived } from './approval-rules';
import { readChange } from './content/check-change';
import { showChange } from './content/show-change';
import { personRefusal, roleRefusal, statusRefusal } from './decisions/refusals';
import { unmaskedFilterOf } from './erasure/secrets';
import { describeParts } from './group/describe-parts';
import { showPartitions } from './partitions/stored-partitions';
import { resultOf } from './result';
import { findTarget, type StoredOperation } from './stored-operation';
import { whyNotUndoable } from './undo-rules';

const signatureOf = ({ by, at, reason }: StoredSignature): Signature => ({ by, at, reason });

export function summarizeOperation(operation: StoredOperation): OperationSummary {
  const {
    id,
    source,
    kind,
    state,
    status,
    statusReason,
    selected,
    applied,
    skipped,
    unknown,
    brokenGlass,
    review,
    sourceEvent,
  } = operation;
  return {
    id,
    source,
    partOf: operation.parentId ?? undefined,
    kind,
    state,
    status,
    statusReason,
    result: resultOf(operation),
    stop: operation.stop,
    unacknowledged: operation.unacknowledged,
    counts: { selected, applied, skipped, unknown },
    notRun: operation.notRun,
    rolledBack: operation.rolledBack,
    delivered: operation.delivered,
    undelivered: operation.undelivered,
    sourceEvent: sourceEvent && { type: sourceEvent.type, at: sourceEvent.at },
    select: operation.selection,
    requestedBy: operation.requestedBy,
    reason: operation.reason,
    createdAt: operation.createdAt.toISOString(),
    submittedAt: operation.submittedAt?.toISOString() ?? null,
    startedAt: operation.startedAt?.toISOString() ?? null,
    finishedAt: operation.finishedAt?.toISOString() ?? null,
    expiresAt: operation.expiresAt?.toISOString() ?? null,
    approvals: operation.approvals.map(signatureOf),
    approvalsNeeded: operation.approvalsNeeded,
    brokenGlass: brokenGlass && { ...signatureOf(brokenGlass), review: review && signatureOf(review) },
  };
}

function decisionsOf(context: Context, operation: StoredOperation): Operation['decisions'] {
  if (context.actor.type !== 'user') return {};
  const possible = decisions.filter((decision) => !statusRefusal(decision, operation));
  return Object.fromEntries(
    possible.map((decision) => [
      decision,
      (roleRefusal(context, decision, operation) ?? personRefusal(context, decision, operation))?.message ??
        null,
    ]),
  );
}

export async function describeOperation(context: Context, operation: StoredOperation): Promise<Operation> {
  const { preview, archive, rowsPerSecond, canary, status, startedAt } = operation;
  const undoKind = startedAt && kindTraits[operation.kind].undoneBy;
  const partitions = showPartitions(operation);
  const change = await readChange(context, operation);
  const wouldBeWaived = status === 'previewed' && !operation.parentId && (await isWaived(context, operation));
  return {
    ...summarizeOperation(operation),
    ...(wouldBeWaived && { approvalsNeeded: 0 }),
    preview,
    archiveProgress: operation.archiveProgress,
    columnProblems: operation.columnProblems ?? [],
    change: change && showChange(findTarget(context, operation)?.settings, change),
    unmaskedFilter: unmaskedFilterOf(context, operation),
    partitions,
    freedBytes: freedBytesOf(partitions),
    archive,
    rowsPerSecond,
    speed: operation.speed,
    canary,
    decisions: decisionsOf(context, operation),
    undo: undoKind
      ? { kind: undoKind, unavailable: (await whyNotUndoable(context, operation)) ?? null }
      : null,
    ...(operation.hasParts && (await describeParts(context, operation))),
  };
}
