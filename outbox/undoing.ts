import type { ChangeSummary, Image } from '@/contract/change-summary';
import type { ColumnProblem } from '@/contract/column-problem';
import type { ChangedRow, Target } from './batches';
import type { Plan, RowText } from './changes';

/** What an earlier batch recorded of a row. */
export interface Origin extends ChangedRow {
  image: Image;
}

/** The row that an earlier change left behind, which an undo must find untouched. */
export function leftBehind({ id, newVersion, inserted }: ChangedRow): Target {
  return inserted ?? { id, version: newVersion };
}

/** A row that a resend inserted from the archive. Its recall deletes it, and puts nothing back. */
export function cameFromArchive({ oldVersion }: ChangedRow): boolean {
  return oldVersion === null;
}

/** Of an image's columns, those that an undo writes. A change that set some columns left the others in the row. */
export function columnsPutBack({ action, columns }: ChangeSummary, archived: string[]): string[] {
  return action === 'set' || action === 'copy' || action === 'insert' ? columns : archived;
}

/** A column that would not take its archived values as they are. */
export type Misfit = Pick<ColumnProblem, 'target' | 'problem' | 'type'>;

export interface UndoPlan extends Plan {
  /** Putting the rows back would hand them to a reader of the database's log. */
  republishes: boolean;
  /** It changes with any column of the table that the rows go back to. */
  columnsVersion: string;
}

/** The reading for an undo. `original` is the change that is undone, and ids are those of the rows that it left behind. */
export interface Undoing {
  /** `hasArchivedRows`: the change was a resend that took rows from the archive too. */
  plan(original: ChangeSummary, hasArchivedRows?: boolean): Promise<UndoPlan>;
  /** The columns of the table that the rows go back to. */
  columns(original: ChangeSummary): Promise<string[]>;
  /** For images of one chunk. `convert` has the columns whose values may change, each with the type that may do it. */
  misfits(original: ChangeSummary, images: Image[], convert: Record<string, string>): Promise<Misfit[]>;
  /** The version of each of these rows that exists. */
  versions(original: ChangeSummary, ids: string[]): Promise<Map<string, string>>;
  rows(original: ChangeSummary, ids: string[]): Promise<RowText[]>;
}
