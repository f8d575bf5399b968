import { type OperationKind, type OperationSummary, operationVerb } from '@/contract/operation';
import { type State, stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';

/** `Replay 12 rows`, `Retry 12 rows now`. */
export function actionLabel(kind: OperationKind, state: State, rows: string): string {
  const [verb, ...rest] = operationVerb(kind, state).split(' ');
  return [verb, rows, ...rest].join(' ');
}

/** `Replay 12 dead rows`; with no count where the dry run has not given one. */
export function operationTitle({ kind, state, status, counts }: OperationSummary): string {
  const noun = kind === 'recall' || kind === 'restore' ? 'row' : `${stateLabels[state]} row`;
  const counted =
    status !== 'previewing' && (counts.selected > 0 || status === 'previewed' || status === 'completed');
  return actionLabel(kind, state, counted ? countOf(counts.selected, noun) : `${noun}s`);
}
