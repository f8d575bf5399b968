import type { PreviewWarning, Stop } from '@/contract/operation';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { Progress } from '@/core/operations/runner/progress';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { Strategy } from '@/core/operations/strategies/strategy';
import type { Repair } from '@/outbox/changes';

/** What the next batch may do: change at most so many rows, wait and go on by itself, or pause until a person looks. */
export type Gate = { most: number } | { wait: string } | { stop: Stop; reason: string; cause?: string };

export const openGate: Gate = { most: Infinity };

/** How a kind of operation behaves. What is plain data about it is in `contract/kinds.ts`. */
export interface Kind {
  /** Which of the source's repairs it runs. Null if it undoes another operation. */
  repair: Repair | null;
  /** How a request's rows are found and changed. */
  strategy(request: OperationRequest): Strategy;
  /** For the dry run, once its rows are frozen. These come before the strategy's own. */
  warnings(context: Context, operation: StoredOperation): Promise<PreviewWarning[]>;
  /** Asked before each batch. */
  gate(context: Context, step: Step, progress: Progress): Promise<Gate>;
  /** Asked when no row is left. Anything but undefined keeps the run from completing. */
  lastGate?(context: Context, step: Step, progress: Progress): Promise<Gate | undefined>;
  /** Runs when it has ended, however it did, and again after a crash or a failure until it has returned. */
  afterEnd?(context: Context, operation: StoredOperation): Promise<void>;
}
