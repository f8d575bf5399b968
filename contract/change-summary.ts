import type { StoredText } from './long-text';

export interface TableReference {
  name: string;
  key: string[];
}

/**
 * Which tables and columns an operation's batches change, and how. It is stored with the operation, so that a batch can be settled
 * or undone whatever has become of the mapping since.
 */
export interface ChangeSummary {
  /** `copy` marks the original row, and `insert` leaves it alone. */
  action: 'set' | 'call' | 'move' | 'copy' | 'insert' | 'delete' | 'undo';
  /** The table of the selected rows. */
  table: TableReference;
  /** For an erasure: every table that it takes rows from. Each batch has one of them as its `table`. */
  tables?: TableReference[];
  /** The table that rows are inserted into. */
  into: TableReference | null;
  /** The columns that are set. */
  columns: string[];
}

/** Each column's name, with its stored text or null. */
export type Image<Text = StoredText> = Record<string, Text>;
