import type { ChangeSummary, Image } from '@/contract/change-summary';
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

export interface UndoPlan extends Plan {
  /** Putting the rows back would hand them to a reader of the database's log. */
  republishes: boolean;
}

/** The reading for an undo. `original` is the change that is undone, and ids are those of the rows that it left behind. */
export interface Undoing {
  plan(original: ChangeSummary): Promise<UndoPlan>;
  /** The version of each of these rows that exists. */
  versions(original: ChangeSummary, ids: string[]): Promise<Map<string, string>>;
  rows(original: ChangeSummary, ids: string[]): Promise<RowText[]>;
}
