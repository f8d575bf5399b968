import type { State } from '@/contract/states';
import type { BeforeImage } from './batches';
import type { Cutoffs } from './changes';
import type { RowFilter } from './row-query';

/** The before-images of one chunk, with the table and the state that they were taken from. */
export interface ArchivedRows {
  table: string;
  state: State;
  images: BeforeImage[];
}

/** What a chunk's index is made of, as today's mapping reads it from a row. */
export interface RowLabels extends Omit<BeforeImage, 'id' | 'row'> {
  finishedAt: string | null;
}

export interface ArchivedMatches {
  /** The indexes of the images that match, ascending. */
  matching: number[];
  /** Why further rows might match: the table has changed since they were archived. */
  doubt?: string;
}

/** Has the database judge archived rows by the very conditions that it uses for its tables. It reads no row of theirs. */
export interface Archived {
  /** The same filter with each age and local time as an instant in UTC, so that it means one thing throughout a search. */
  pinTimes(filter: RowFilter): Promise<RowFilter>;
  match(rows: ArchivedRows, query: { filter?: RowFilter; cutoffs?: Cutoffs }): Promise<ArchivedMatches>;
  /** Undefined if the rows no longer fit the mapping well enough to tell. */
  labels(rows: ArchivedRows): Promise<RowLabels[] | undefined>;
}
