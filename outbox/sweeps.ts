import type { Preview } from '@/contract/operation';
import type { Change, RowSelection, RowText, Volume } from './changes';

/** Rows of one type that are all selected, or all left out for one reason. */
export interface SweepGroup extends Volume {
  type: string | null;
  leftOut: string | null;
  /** Its rows whose time is too early to be real. */
  misdated: number;
  oldest: string;
  newest: string;
}

export interface SweepCount extends Volume {
  quality: 'exact' | 'estimate';
  groups: SweepGroup[];
  misdated: number;
  /** For an estimate, a figure that the true count is very unlikely to pass. */
  mostRows: number;
}

/** The ids after one, or from the start, up to and including another. */
export interface KeyRange {
  after: string | null;
  through: string;
}

/** The keys that one batch of a sweep takes. */
export interface KeyWindow extends KeyRange {
  size: number;
  /** The same keys in several ranges, for a batch that runs at full speed. */
  slices: KeyRange[];
  /** The stored size of its selected rows, and of the largest. Only a window with a limit on that is weighed. */
  weight?: { bytes: number; largest: number };
}

/** The reading for a sweep: a purge that goes through the table in key order, and freezes no rows. */
export interface Sweeps {
  /** Undefined for an empty table. */
  lastId(change: Change): Promise<string | undefined>;
  /** Exact or, where that takes too long, scaled up from a sample. */
  count(selection: RowSelection): Promise<SweepCount>;
  /** Some of the selected rows; none if they are not found quickly. */
  someRows(selection: RowSelection, most: number): Promise<RowText[]>;
  /** The statement of a batch, and the steps that only the table's owner can take. */
  describe(
    selection: RowSelection,
    lastId: string | undefined,
    keepsImages: boolean,
  ): Promise<Pick<Preview, 'sql' | 'advice'>>;
  /** The first `mostKeys` of the range, or fewer where their selected rows weigh more than `mostBytes`. */
  nextWindow(
    selection: RowSelection,
    range: KeyRange,
    mostKeys: number,
    mostBytes?: number,
  ): Promise<KeyWindow>;
  /** The last of the range's first `keys` ids, unless one of their rows is selected. */
  skipAhead(selection: RowSelection, range: KeyRange, keys: number): Promise<string | undefined>;
}
