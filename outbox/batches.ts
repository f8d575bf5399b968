import type { ChangeSummary, Image } from '@/contract/change-summary';
import type { StoredText } from '@/contract/long-text';
import type { RowSelection } from './changes';
import type { KeyWindow } from './sweeps';
import type { Origin } from './undoing';

/** A row at one version. A null version binds it to its key and state alone. */
export interface Target {
  id: string;
  version: string | null;
}

export interface FrozenTarget extends Target {
  aggregate: string | null;
  /** As stored. */
  bytes: number;
}

/** What one batch does. */
export type BatchWork =
  /** Changes those of these rows that are still as they were frozen. */
  | { type: 'rows'; selection: RowSelection; keepsImages: boolean; targets: FrozenTarget[] }
  /** Changes the selected rows in a window of keys, and no more than `most`. */
  | { type: 'window'; selection: RowSelection; keepsImages: boolean; window: KeyWindow; most?: number }
  /** Puts rows back as they were before the `original` change. */
  | { type: 'undo'; original: ChangeSummary; origins: Origin[]; mayRepublish: boolean };

export interface Batch {
  operationId: string;
  /** What the dry run planned. The batch is refused if the table no longer fits it. */
  changeSummary: ChangeSummary;
  work: BatchWork;
  /** How long it waits for a locked row. */
  lockMs: number;
  /** How long the database waits for us before it rolls the batch back. */
  idleMs: number;
}

/** A row as it was, with what it can be found and held by. One line of the archive. */
export interface BeforeImage<Text = StoredText> {
  id: string;
  messageId: string | null;
  aggregate: string | null;
  type: string | null;
  createdAt: string | null;
  row: Image<Text>;
}

export interface RowVersion {
  id: string;
  version: string;
}

/** The evidence by which a batch is settled. A null version means that the row did not exist. */
export interface ChangedRow {
  id: string;
  oldVersion: string | null;
  newVersion: string | null;
  inserted?: RowVersion;
}

/** What tells later whether a batch committed. */
export interface BatchEvidence {
  rows: ChangedRow[];
  /** The id and hash of each row that was rewritten. */
  digests?: [string, number][];
}

export interface BatchResult extends BatchEvidence {
  beforeImages: BeforeImage[];
  skipped: { id: string; reason: string }[];
  /** The ids of rows to try again later. */
  locked: string[];
}

export type Settlement = 'notCommitted' | 'applied' | 'unknown';

/** The only way in which a source is written to. */
export interface Batches {
  /** Changes the rows, calls `record`, and commits only if that returns. Long texts can be read only until then. */
  apply<T>(batch: Batch, record: (result: BatchResult) => Promise<T>): Promise<T>;
  /** Whether a batch that was recorded, and never confirmed, has committed. */
  settle(operationId: string, changeSummary: ChangeSummary, evidence: BatchEvidence): Promise<Settlement>;
  /** Whether someone holds or awaits a lock on a whole table of the change, rather than on some of its rows. */
  isTableLocked(changeSummary: ChangeSummary): Promise<boolean>;
}
