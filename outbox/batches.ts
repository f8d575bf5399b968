import type { ChangeSummary, Image } from '@/contract/change-summary';
import type { Incarnation } from '@/contract/incarnation';
import type { StoredText } from '@/contract/long-text';
import type { State } from '@/contract/states';
import type { Activity, BatchLoad } from './activity';
import type { Content, RowContent, RowSelection } from './changes';
import type { KeyWindow } from './sweeps';
import type { Origin } from './undoing';

/** A row at one version. A null version binds it to its key and its selection alone. */
export interface Target {
  id: string;
  version: string | null;
}

export interface FrozenTarget extends Target {
  aggregate: string | null;
  /** As stored. */
  bytes: number;
}

export interface ResentTarget extends FrozenTarget {
  /** For a row that is in the archive, and not in the table. */
  image?: BeforeImage;
}

/** Whether a row with this error still has the cause that was selected. */
export type HasCause = (error: string | null) => boolean;

/** A row's new payload and headers. Undefined if the change no longer fits it. */
export type Rewrite = (content: RowContent) => Content | undefined;

export type OnImage = (image: BatchImage, finishedAt: string | null) => void;

export type OnDeleted = (rows: ChangedRow[]) => void;

/** What one batch does. */
export type BatchWork =
  /** Changes those of these rows that are still as they were frozen. */
  | {
      type: 'rows';
      selection: RowSelection;
      keepsImages: boolean;
      targets: FrozenTarget[];
      hasCause?: HasCause;
      rewrite?: Rewrite;
    }
  /** Changes the selected rows in a window of keys, and no more than `most`. */
  | { type: 'window'; selection: RowSelection; keepsImages: boolean; window: KeyWindow; most?: number }
  /** Replays the rows that are in the table, and inserts the archived ones as the replay would have left them. */
  | {
      type: 'resend';
      selection: RowSelection;
      keepsImages: true;
      targets: ResentTarget[];
      convert: Record<string, string>;
      mayRepublish: boolean;
    }
  /** Puts rows back as they were before the `original` change. */
  | {
      type: 'undo';
      original: ChangeSummary;
      origins: Origin[];
      /** The version of the table's columns against which the dry run checked every value. */
      checkedColumns: string | null;
      convert: Record<string, string>;
      mayRepublish: boolean;
    };

/** Short statements with rests between them spare the server as small batches would, for one batch's bookkeeping. */
export interface Slicing {
  count: number;
  /** Each rest, as a multiple of the work before it. */
  restRatio: number;
}

export interface Batch {
  operationId: string;
  /** What the dry run planned. The batch is refused if the table no longer fits it. */
  changeSummary: ChangeSummary;
  /** The batch fails with `incarnationChanged` in any other. */
  incarnation: Incarnation;
  work: BatchWork;
  /** How long it waits for a locked row. */
  lockMs: number;
  /** How long the database waits for us before it rolls the batch back. */
  idleMs: number;
  /** It reads what the server's other sessions are doing, before and after its change. */
  watchesActivity?: boolean;
  slicing?: Slicing;
  /** A source may hand each before-image of a window over as it arrives. Its result then has none. */
  onImage: OnImage;
  /** For a window that keeps no before-images, it may hand over all the rows of its result early, in their order. */
  onDeleted: OnDeleted;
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

/** A before-image of which only the labels can be read. `line` is its line of the archive. */
export interface EncodedImage extends Omit<BeforeImage, 'row'> {
  line: string;
}

/** A before-image whose values are the bytes of JSON strings. They last only while it is being handed to `OnImage`. */
export interface QuotedImage extends Omit<BeforeImage, 'row'> {
  /** The same array for all rows of one statement. */
  columns: string[];
  values: (Uint8Array | null)[];
}

export type BatchImage = BeforeImage | EncodedImage | QuotedImage;

/** For an image with no long text. A batch that kept each value until its end would spend much of its time on collecting garbage. */
export function encodeImage(image: BeforeImage): EncodedImage {
  const { id, messageId, aggregate, type, createdAt } = image;
  return { id, messageId, aggregate, type, createdAt, line: `${JSON.stringify(image)}\n` };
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
  /** Absent in a batch that changed no row, or that the first release recorded. */
  transaction?: { id: string; logPosition: string | null; incarnation: Incarnation };
  /** In place of a transaction, where the rows went with the partition that held them. */
  partition?: { name: string; oid: string };
}

export interface BatchResult extends BatchEvidence {
  beforeImages: BatchImage[];
  /** The `finishedAt` of each before-image, which the archive's index needs and its lines do not have. */
  finishTimes?: (string | null)[];
  skipped: { id: string; reason: string }[];
  /** The ids of rows to try again later. */
  locked: string[];
}

/** For a batch that does its work in parts. */
export function joinResults(parts: BatchResult[]): BatchResult {
  // `flatMap` takes many times as long over long lists.
  const all = <Item>(listOf: (part: BatchResult) => Item[]): Item[] =>
    ([] as Item[]).concat(...parts.map(listOf));
  return {
    rows: all(({ rows }) => rows),
    digests: all(({ digests = [] }) => digests),
    beforeImages: all(({ beforeImages }) => beforeImages),
    finishTimes: parts.every(({ finishTimes }) => finishTimes)
      ? all(({ finishTimes = [] }) => finishTimes)
      : undefined,
    skipped: all(({ skipped }) => skipped),
    locked: all(({ locked }) => locked),
  };
}

export interface RecordedBatch extends BatchEvidence {
  operationId: string;
  changeSummary: ChangeSummary;
  /** The state that its rows were taken from. */
  state: State;
  /** Asked for only where the rows must be compared by their values. */
  beforeImages(): Promise<BeforeImage[]>;
}

export type Settlement = 'notCommitted' | 'applied' | 'unknown';

export interface Applied<T> {
  recorded: T;
  load: BatchLoad;
}

/** The only way in which a source's rows are written to. */
export interface Batches {
  /** Changes the rows, calls `record`, and commits only if that returns. Long texts can be read only until then. */
  apply<T>(batch: Batch, record: (result: BatchResult) => Promise<T>): Promise<Applied<T>>;
  /** Whether the database, as it is now, has this batch. It waits for nothing, and fails if the batch may still commit. */
  settle(batch: RecordedBatch): Promise<Settlement>;
  /** The ids of those rows that nobody, ourselves included, has written since they were frozen. */
  untouched(changeSummary: ChangeSummary, targets: Target[]): Promise<Set<string>>;
  /** For a step that changes no rows, and so has no reading of its own. */
  activity(changeSummary: ChangeSummary): Promise<Activity | null>;
  /** Whether someone holds or awaits a lock on a whole table of the change, rather than on some of its rows. */
  isTableLocked(changeSummary: ChangeSummary): Promise<boolean>;
}
