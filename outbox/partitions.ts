import type { Tally } from '@/contract/operation';
import type { Batch, BatchResult } from './batches';
import type { RowSelection } from './changes';
import type { KeyRange } from './sweeps';

/** A partition as it was while attached, with all that is needed to attach it again. */
export interface Partition {
  name: string;
  oid: string;
  bounds: string;
  /** The names of its check constraints. */
  checks: string[];
  /** Statements to show to the table's owner. The console never runs them. */
  attachSql: string;
  createSql: string;
}

export interface PastPartition extends Partition {
  bytes: number;
  /** What dropping it comes to, for the approver. */
  dropSql: string;
  /** Why dropping it would not be the same as deleting its rows, or is not allowed. */
  whyNotDroppable: string | null;
}

export interface PartitionContents {
  rows: number;
  bytes: number;
  /** The rows that the purge may not delete, by reason. */
  kept: Tally;
  lastId: string | null;
  /** Changes when any row is written, or the table is replaced. */
  digest: string;
}

export type PartitionJob = Pick<Batch, 'changeSummary' | 'incarnation' | 'idleMs'> & {
  partition: Partition;
  selection: RowSelection;
};

export type AttachJob = Pick<PartitionJob, 'changeSummary' | 'partition'>;

/**
 * Dropping whole partitions. Each write holds a lock on the partition's name in the source, and fails as `unavailable`
 * while an earlier one, perhaps of a runner that has died, may still take effect.
 */
export interface Partitions {
  /** Those whose whole range lies before the selection's cut-off, oldest first. */
  past(selection: RowSelection): Promise<PastPartition[]>;
  /** Those of these dropped partitions whose range the table has no partition for. */
  missing(changeSummary: PartitionJob['changeSummary'], dropped: Partition[]): Promise<Partition[]>;
  /** Reads all of a partition, attached or not. */
  contents(selection: RowSelection, partition: Partition, timeoutMs: number): Promise<PartitionContents>;
  /** Calls `recordIntent`, and detaches only if that returns. It also finishes a detach that was interrupted. */
  detach(job: PartitionJob, recordIntent: () => Promise<void>): Promise<void>;
  /** Reads the first rows of a range as a delete would return them. Long texts can be read only until `record` returns. */
  read<T>(
    job: PartitionJob,
    window: { range: KeyRange; mostKeys: number; mostBytes?: number; keepsImages: boolean },
    record: (result: BatchResult, through: string) => Promise<T>,
  ): Promise<T>;
  /** Locks a detached partition, and drops it only if `confirm` returns. */
  drop(job: PartitionJob, confirm: (contents: PartitionContents) => Promise<void>): Promise<void>;
  /** Makes sure that the partition is in its table. Returns false if it no longer exists. */
  attach(job: AttachJob): Promise<boolean>;
}
