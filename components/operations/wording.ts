import { qualifiers } from '@/contract/figure';
import { type OperationKind, operationVerb, undoKinds } from '@/contract/kinds';
import type { Operation, OperationSummary } from '@/contract/operation';
import { type State, stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';

/** `Replay 12 rows`, `Retry 12 rows now`. */
export function actionLabel(kind: OperationKind, state: State, rows: string): string {
  const [verb, ...rest] = operationVerb(kind, state).split(' ');
  return [verb, rows, ...rest].join(' ');
}

function selectedRows({ counts, preview }: OperationSummary & Partial<Operation>, noun: string): string {
  return qualifiers[preview?.quality ?? 'exact'] + countOf(counts.selected, noun);
}

/** `Replay 12 dead rows`; with no count where the dry run has not given one. */
export function operationTitle(operation: OperationSummary): string {
  const { kind, state, status, counts } = operation;
  const noun = undoKinds.includes(kind) ? 'row' : `${stateLabels[state]} row`;
  const counted =
    status !== 'previewing' && (counts.selected > 0 || status === 'previewed' || status === 'completed');
  return actionLabel(kind, state, counted ? selectedRows(operation, noun) : `${noun}s`);
}

/** `replay 12 rows`, to go inside a button's label. */
export function actionPhrase(operation: Operation): string {
  return actionLabel(operation.kind, operation.state, selectedRows(operation, 'row')).toLowerCase();
}

export function describePace(rowsPerSecond: number | null): string {
  return rowsPerSecond === null ? 'No limit' : `${countOf(rowsPerSecond, 'row')} a second`;
}
