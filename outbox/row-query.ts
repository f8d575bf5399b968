import type { Columns } from '@/contract/config/mapping';
import type { Comparison } from '@/contract/filter/filter';
import type { State } from '@/contract/states';

/** A column of the mapping, by the console's name for it. */
export type Field = keyof Columns;

/** A field that is compared as it is stored. */
export type ValueField = Exclude<Field, 'createdAt' | 'dueAt' | 'finishedAt' | 'leaseUntil'>;

/** A condition on a field that a state's own table lacks matches none of its rows. */
export type RowCondition =
  | { kind: 'and' | 'or'; conditions: RowCondition[] }
  | { kind: 'not'; condition: RowCondition }
  | { kind: 'id'; value: string }
  | { kind: 'equal' | 'contains'; field: ValueField; value: string }
  | { kind: 'number'; field: ValueField; comparison: Comparison; value: string }
  | { kind: 'created' | 'sent'; comparison: Comparison; time: string }
  | { kind: 'age'; comparison: Comparison; ms: number }
  | { kind: 'invalidJson'; field: ValueField }
  | PathCondition;

export interface PathCondition {
  kind: 'path';
  field: ValueField;
  path: string[];
  comparison: Comparison;
  value: string;
  /** Paths at which a { "key": ..., "value": ... } may stand. The row does not match if that key is a masked one. */
  pairPaths: string[][];
}

/**
 * What a search for part of a text must not see, since it could spell out a secret letter by letter. The patterns
 * ignore case, and keep to the syntax that JavaScript and databases share.
 */
export interface BlindSpots {
  /** Matches the name of any masked key. */
  keyPattern: string;
  /** Matches every text that holds a secret, and few others. */
  suspectPattern: string;
  /** Whether credentials and email addresses are also masked where no key names them. */
  byShape: boolean;
}

/** A filter that has been parsed, and checked against the mapping and the masking. */
export interface RowFilter {
  condition: RowCondition;
  /** Absent where nothing is masked by its key. */
  blindSpots?: BlindSpots;
}

/** The rows that meet all that is given. */
export interface RowQuery {
  state?: State;
  filter?: RowFilter;
  ids?: string[];
}
