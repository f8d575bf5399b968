import type { Drift } from '@/contract/api/operations';
import type { ChangeSummary } from '@/contract/change-summary';
import type { Preview, PreviewWarning } from '@/contract/operation';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import type { Step } from '@/core/operations/batches/step';
import type { OperationRequest } from '@/core/operations/insert-operation';
import type { BatchEnd, Progress } from '@/core/operations/runner/progress';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { Source } from '@/core/sources/source';
import type { Sweep } from '@/db/schema/operations';

/** What a strategy's dry run makes of its selection. The pace is added afterwards. */
export interface DryRunResult {
  selected: number;
  changeSummary: ChangeSummary;
  sweep?: Sweep;
  erasureSecrets?: string;
  checkedColumns?: string;
  /** In place of the source's `pace.canary`. */
  canary?: number;
  preview: Omit<Preview, 'at' | 'suggestedPace' | 'expectedSeconds'>;
  /** Waits for a search that may still be running, so that other warnings can be worked out meanwhile. */
  lateWarnings?: () => Promise<PreviewWarning[]>;
}

export type Comparison = Pick<Drift, 'unchanged' | 'newlyMatching'>;

/** A way of finding an operation's rows and of going through them. The runner owns leases, pace and the batch protocol. */
export interface Strategy {
  /** It honours `select.archived`. */
  takesArchived?: true;
  /** Refuses a request that could never run, and returns the state of its rows. */
  check(context: Context, source: Source, request: OperationRequest): Promise<State>;
  /** The dry run. It freezes what the approval will be for. */
  preview(context: Context, source: Source, operation: StoredOperation): Promise<DryRunResult>;
  /** Makes the selection again, and sets it beside what the dry run found. */
  compare(context: Context, source: Source, operation: StoredOperation): Promise<Comparison>;
  /** Runs one batch, of no more than `most` rows. */
  runBatch(context: Context, step: Step, progress: Progress, most: number): Promise<BatchEnd>;
}
