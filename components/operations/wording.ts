import { qualifiers } from '@/contract/figure';
import { sourceEventSentences } from '@/contract/incarnation';
import { kindTraits, type OperationKind, operationVerb, undoKinds } from '@/contract/kinds';
import type { Operation, OperationSummary } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { type State, stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';

/** `Give up 12 rows`, `Retry 12 rows now`. */
export function actionLabel(kind: OperationKind, state: State, rows: string): string {
  return operationVerb(kind, state).replace(/( now)?$/, (now) => ` ${rows}${now}`);
}

function selectedRows({ counts, preview }: OperationSummary & Partial<Operation>, noun: string): string {
  return qualifiers[preview?.quality ?? 'exact'] + countOf(counts.selected, noun);
}

/** `Replay 12 dead rows`; with no count where the dry run has not given one. */
export function operationTitle(operation: OperationSummary): string {
  const { kind, state, status, counts } = operation;
  const noun = undoKinds.includes(kind) || kindTraits[kind].erases ? 'row' : `${stateLabels[state]} row`;
  const counted =
    status !== 'previewing' && (counts.selected > 0 || status === 'previewed' || status === 'completed');
  return actionLabel(kind, state, counted ? selectedRows(operation, noun) : `${noun}s`);
}

/** `replay 12 rows`, to go inside a button's label. `left` is the count if some have changed since the dry run. */
export function actionPhrase(operation: Operation, left?: number): string {
  const rows = left === undefined ? selectedRows(operation, 'row') : countOf(left, 'row');
  return actionLabel(operation.kind, operation.state, rows).toLowerCase();
}

export function describePace(rowsPerSecond: number | null): string {
  return rowsPerSecond === null ? 'No limit' : `${countOf(rowsPerSecond, 'row')} a second`;
}

/** What kept an operation from doing all that it was for. Empty if nothing has. */
export function describeProblem({
  kind,
  status,
  result,
  counts,
  undelivered,
  rolledBack,
  sourceEvent,
}: OperationSummary): string {
  const { selected, applied, unknown } = counts;
  return [
    sourceEvent && rolledBack + unknown > 0 && sourceEventSentences[sourceEvent.type],
    rolledBack > 0 && `The change of ${countOf(rolledBack, 'row')} was rolled back.`,
    unknown > 0 && `Whether ${countOf(unknown, 'row was', 'rows were')} changed is unknown.`,
    undelivered > 0 &&
      `${formatCount(undelivered)} of ${countOf(applied, 'replayed row')} did not get through.`,
    kindTraits[kind].erases &&
      status === 'completed' &&
      result === 'partial' &&
      'Not everything is erased. The certificate lists what is left.',
    status === 'completed' &&
      selected > 0 &&
      applied + unknown + rolledBack === 0 &&
      'Every row was skipped, so nothing was changed.',
  ]
    .filter(Boolean)
    .join(' ');
}
