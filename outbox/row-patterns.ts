// What the sampler reads to check a mapping against the relay's work. It is stored as JSON, like the other answers.
import type { MappedState } from '@/contract/states';

export interface RowReference {
  id: string;
  state: 'pending' | 'inFlight';
}

/** A row that is pending or in flight, and not scheduled. */
export interface UndeliveredRow extends Omit<RowReference, 'id'> {
  /** Null in a table with no key. */
  id: string | null;
  /** Since it was created, or became due if it has never been tried. Unless it `isDated`, a lower bound or null. */
  seconds: number | null;
  isDated: boolean;
  isDue: boolean;
  attempts: number | null;
  hasError: boolean | null;
  /** It is in flight, lately became due, and has not failed: it may have been scheduled. */
  isFirstTry: boolean;
}

/** How many of the first rows are examined for a poison row. */
export const headRows = 5;
/** How many rows with no usable time are listed. */
export const undatedRows = 50;

export interface Undelivered {
  /** The first rows of each state, where the mapping has no dead state. */
  head: UndeliveredRow[];
  /** The oldest and the youngest of those past `undeliveredAfter`. */
  old: UndeliveredRow[];
  undated: UndeliveredRow[];
  /** Those of the last reading that are still undelivered. */
  watched: UndeliveredRow[];
}

/** Pending rows that are alike. */
export interface WaitingGroup {
  status: string | null;
  attempts: number | null;
  hasError: boolean | null;
  type: string | null;
  isDue: boolean;
  /** Due for `overdueAfter`. */
  isLate: boolean;
  count: number;
  exampleId: string | null;
  /** Since they became due. */
  longestSeconds: number | null;
  shortestSeconds: number | null;
}

export const mostWaitingGroups = 200;

export interface Waiting {
  /** The longest waits first. */
  groups: WaitingGroup[];
  /** The stored creation time of the newest late row. */
  lateUntil: string | null;
  /** The rows past `undeliveredAfter`, in flight too. */
  oldCount: number;
  /** No row and no group was left out. */
  isWhole: boolean;
}

/** Of the rows that were delivered lately. */
export interface Taken {
  /** Since the newest of them was created. */
  newestSeconds: number | null;
  mostAttempts: number | null;
  types: string[];
}

/** One stretch of the table. */
export interface Stretch {
  /** By status, and whether they are finished. */
  inNoState: {
    status: string | null;
    /** They have a finish time. Null where none is mapped. */
    isFinished: boolean | null;
    count: number;
    exampleId: string | null;
    oldestSeconds: number | null;
  }[];
  /** Rows with a time from before `earliestRealTime`. */
  misdated: number;
  misdatedId: string | null;
  hasMore: boolean;
  /** It is the whole table. */
  isWhole: boolean;
  /** Where the next stretch begins. Absent in a table with no unique key. */
  lastId?: string | null;
  /** The same for the newest rows, if some of them are in no state. */
  skipTo?: string | null;
}

/** What sets some pending rows apart from those that the relay takes. */
export type RowTrait =
  | { by: 'status'; column: string; values: string[] }
  | { by: 'attempts'; least: number }
  | { by: 'error' }
  | { by: 'type'; values: string[] }
  | { by: 'creation'; until: string };

/** The state that such rows probably belong in. */
export interface StateGuess {
  status: string | null;
  isFinished: boolean | null;
  state: MappedState;
}
