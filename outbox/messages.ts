import type { State } from '@/contract/states';
import type { Cursor } from './cursor';
import type { Field, RowQuery, ValueField } from './row-query';

/** Reads a source's rows, unmasked. Each call is one short transaction, and `timeoutMs` is for each of its statements. */
export interface Messages {
  /** The states that the mapping can tell apart. */
  states(): Promise<State[]>;
  /** The columns of every table that holds rows of this state, or of any. */
  columnNames(state: State | undefined): Promise<string[]>;
  /** `most` caps the count in each table. */
  count(query: RowQuery, options: { most?: number; timeoutMs: number }): Promise<number>;
  /** The ids of the rows that follow a cursor. */
  scan(query: RowQuery, cursor: Cursor, options: ScanOptions): Promise<ScanStep>;
  /** In the order given. A row that has left the state since the scan is left out. */
  summaries(state: State | undefined, rows: ScannedRow[]): Promise<StoredSummary[]>;
  /** The rows of any state whose key, or field, is one of these values. */
  find(
    by: 'id' | ValueField,
    values: string[],
    options: { most: number; timeoutMs: number },
  ): Promise<StoredSummary[]>;
  /**
   * Gives `take` the rows of any state, in the next window of keys, that may mention a text. Returns where the next
   * window starts, null after the last, or the same cursor if `take` returned false.
   */
  mentions(
    cursor: Cursor & { window: number },
    search: MentionSearch,
    take: (rows: MentioningRow[]) => boolean,
  ): Promise<Cursor | null>;
  get(address: MessageAddress): Promise<StoredMessage>;
  payload(address: MessageAddress): Promise<ExportedValue | null>;
  /** The rows of a message's aggregate on both sides of it. Empty where it has no aggregate. */
  timeline(address: MessageAddress, timeoutMs: number): Promise<TimelineRow[]>;
  /** Gives each page to `take`, in no order, until that returns false. Returns whether it reached the end. */
  failures(query: RowQuery, take: (page: FailedRow[]) => boolean, timeoutMs: number): Promise<boolean>;
  /** These fields of whichever rows are quickest to read. */
  sample(
    state: State | undefined,
    fields: ValueField[],
    options: SampleOptions,
  ): Promise<(StoredValue | null)[][]>;
  /** Every column of rows that one step of a scan has found, each cut at `longest`. */
  wholeRows(query: RowQuery, rows: ScannedRow[], longest: number): Promise<WholeRow[]>;
}

export interface MessageAddress {
  id: string;
  state?: State;
}

export interface ScanOptions {
  limit: number;
  withErrors: boolean;
  timeoutMs: number;
}

export interface ScannedRow {
  id: string;
  /** Null unless `withErrors` was set. */
  error: string | null;
  /** Continues after this row. */
  cursor: Cursor;
}

export interface ScanStep {
  rows: ScannedRow[];
  /** Null after the last row. */
  next: Cursor | null;
}

export interface MentionSearch {
  /** A row may mention the text if a value has one of these as a word, in any case, or is longer than `longest`. */
  spellings: string[];
  fields: ValueField[];
  /** Which further columns to search. */
  readsColumn(name: string): boolean;
  /** Characters to read of each value. */
  longest: number;
  timeoutMs: number;
}

export interface MentioningRow {
  summary: StoredSummary;
  /** By the name of the mapped field, or of the column. */
  values: { name: string; isField: boolean; value: StoredValue | null }[];
}

export interface SampleOptions {
  /** From each table. */
  rows: number;
  /** Characters to read of each value. */
  longest: number;
  timeoutMs: number;
}

/** What a list shows of a row, before masking. */
export interface StoredSummary {
  id: string;
  state: State | null;
  type: string | null;
  aggregate: string | null;
  attempts: number | null;
  createdAt: string | null;
  dueAt: string | null;
  finishedAt: string | null;
  errorText: string | null;
}

export interface StoredValue {
  /** For a binary value, `\x` and hex. */
  text: string;
  binary: boolean;
  /** Of the whole value. */
  bytes: number;
  cut: boolean;
}

export interface ExportedValue extends StoredValue {
  /** Reads the uncut text, in a transaction that lasts until `consume` returns. */
  readWhole<T>(consume: (pieces: AsyncIterable<string>) => Promise<T>): Promise<T>;
}

export interface StoredMessage {
  summary: StoredSummary;
  fields: Map<Field, StoredValue | null>;
  /** All but those that are the payload, the headers or the error. */
  columns: { name: string; type: string; value: StoredValue | null }[];
}

export interface WholeRow {
  id: string;
  state: State | null;
  columns: { name: string; value: ExportedValue | null }[];
}

export interface FailedRow {
  id: string;
  type: string | null;
  seenAt: string | null;
  /** It has no `finishedAt`, so `seenAt` is when it was created. */
  byCreation: boolean;
  errorText: string | null;
}

export interface TimelineRow {
  summary: StoredSummary;
  position: number;
  total: number;
  /** The position of the last sent row, or 0. */
  lastSent: number;
  /** The position of the first undelivered row after that, and how many pending rows follow it. */
  head: number | null;
  waiting: number;
}
