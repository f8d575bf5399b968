import type { HoldFilter } from '@/contract/api/retention';
import type { ChangeSummary, TableReference } from '@/contract/change-summary';
import type { SourceSettings } from '@/contract/config/source';
import type { ContentField } from '@/contract/content-change';
import type { MappedState, State } from '@/contract/states';
import type { RowFilter } from './row-query';
import type { KeyRange } from './sweeps';

/** The repairs that have settings of their own, under these names. */
export type ConfiguredRepair = keyof SourceSettings['warnings'];

/** The ways in which a source's rows can be changed. An edit and a correction hand rows over as its replay does. */
export type Repair = ConfiguredRepair | 'edit' | 'correct' | 'erase';

/** One repair of the rows in one state. */
export interface Change {
  repair: Repair;
  state: State;
  /** What an edit or a correction rewrites. Default: the payload. */
  fields?: ContentField[];
  /** An erasure takes rows in any state, from this one of the source's tables. Default: the main one. */
  table?: string;
}

/** The repair whose settings a change runs. An edit of a row that is waiting already runs none. */
export function configuredRepairOf({ repair, state }: Change): ConfiguredRepair | undefined {
  if (repair === 'erase') return undefined;
  if (repair !== 'edit' && repair !== 'correct') return repair;
  return state === 'dead' || state === 'sent' ? 'replay' : undefined;
}

/** The stored texts of the fields that are rewritten. */
export type Content = Partial<Record<ContentField, string | null>>;

export interface RowContent extends Content {
  /** Its key's text, where no message id is mapped. */
  messageId: string;
}

/** Absolute times. A row that finished before the one for its type is old enough. */
export interface Cutoffs {
  cutoff: string;
  /** Types that have a cut-off of their own. */
  typeCutoffs: Record<string, string>;
}

/** Rows that must not be deleted. Given one, a selection also leaves out rows that count as undelivered too. */
export interface Protection {
  holds: HoldFilter[];
  /** Rows sent within this span were compared with the inboxes, which lacked these ids. */
  unconsumed?: { comparedFrom: string | null; comparedThrough: string; ids: string[] };
  /** For one batch: the rows that the inboxes have just confirmed. Any other row, or version of one, is kept. */
  confirmed?: { id: string; version: string }[];
}

/** The rows that a change is for. Every part that is given must hold. */
export interface RowSelection extends Change {
  ids?: string[];
  filter?: RowFilter;
  cutoffs?: Cutoffs;
  protection?: Protection;
  /** Rows that the filter does not match come too, left out for the reason `notMatching`; and each has its `messageId`. */
  showsNeighbours?: boolean;
  /** Rows outside it are left out, for the reason `outsideRange`. */
  range?: KeyRange;
  /** Asks for each candidate's `place`. */
  withPlaces?: boolean;
}

export const notMatching = 'Does not match the filter';
export const underHold = 'Under a hold';
export const outsideRange = 'Outside the range of keys';

/** Whether a change could run: the grants that it lacks, or the reason why no grant would help. */
export type Readiness = { missingGrants: string[] } | { refusal: string };

export interface ReadinessReport<C> {
  answers: (Readiness & { change: C })[];
  proposals: Partial<Record<Repair, string>>;
}

/** What the database says of some statements, without running them. */
export interface Plan {
  changeSummary: ChangeSummary;
  /** The statements of a batch, for no rows. */
  statements: string[];
  missingGrants: string[];
  /** The owner's triggers that the statements would fire. */
  triggers: { event: string; table: string; names: string[] }[];
}

export interface ChangePlan extends Plan {
  /** The table's unique indexes besides its key's. */
  uniqueIndexes: string[];
  hasAggregates: boolean;
  /** A row in flight shows when it was claimed, or until when. */
  datesClaims: boolean;
  /** The change as a person would write it. */
  description: string;
}

/** A row that a selection asks for. */
export interface Candidate {
  id: string;
  /** Opaque. A batch takes the row only if it is still this message and, unless the relay keeps rewriting it, unchanged. */
  version: string;
  type: string | null;
  aggregate: string | null;
  createdAt: string | null;
  /** The time that gives its age is too early to be real. */
  isMisdated: boolean;
  error: string | null;
  /** As stored, perhaps compressed. */
  bytes: number;
  /** The part of `bytes` that the database stores apart from the row. */
  largeValueBytes: number;
  /** Why it is not selected after all. */
  leftOut: string | null;
  /** For an erasure. Null if it is in no state. */
  state?: MappedState | null;
  /** For an erasure, or a selection that `showsNeighbours`. Its key's text, where no message id is mapped. */
  messageId?: string;
  /** For a selection with `fields`, unless it is left out. */
  content?: RowContent;
  /** What sets it among rows from elsewhere: its message id, and the values that it is sorted by. */
  place?: { messageId: string | null; order: (string | null)[] };
}

/** Enough of a value to judge it by; a payload can be many megabytes. */
export const longestSampleText = 2000;

export interface RowText {
  id: string;
  type: string | null;
  /** By column name, each cut short. */
  texts: Record<string, string | null>;
}

export interface SampleRow extends RowText {
  /** What the change would write. A text is undefined where only a write can tell, as for a sequence. */
  written: { column: string; text: string | null | undefined }[];
}

/** How much is deleted. One large value can outweigh all the other rows. */
export interface Volume {
  rows: number;
  largeValueBytes: number;
}

/** What `locate` needs of a replay to follow its rows as its action says. */
export interface StartedReplay {
  state: State;
  startedAt: Date | null;
}

export interface RowLocation {
  /** Null for a row that matches no state. */
  state: MappedState | null;
  error: string | null;
  messageId: string | null;
}

/** The standby that is furthest behind, and the replication slot that keeps the most log. */
export interface ReplicationLag {
  /** Null with no standby, or where our role may not see it. */
  standby: { name: string; lagSeconds: number } | null;
  slot: { name: string; retainedBytes: number } | null;
}

export const readOnlyReasons = {
  setting: 'This source is read-only: it does not say `writable: true`.',
  standby: 'This source is a standby, so it is read-only.',
};

/** The reading that comes before, between and after batches. None of it writes. */
export interface Changes {
  /** `proposals` has YAML for a repair that the source lacks settings for. The answers assume that it is added. */
  readiness<C extends Change>(changes: C[]): Promise<ReadinessReport<C>>;
  /** Throws now what a dry run of this selection would fail on later. */
  check(selection: RowSelection): Promise<void>;
  /** Turns ages in milliseconds into absolute times, by the clock that wrote the rows. */
  cutoffs(age: number, agesByType?: Record<string, number>): Promise<Cutoffs>;
  /** Throws where the mapping or the table does not allow the change, or its SQL cannot run. */
  plan(change: Change, keepsImages: boolean): Promise<ChangePlan>;
  /** Hands `consume` the selected rows in pages, in an order that keeps each aggregate's own. */
  select<T>(selection: RowSelection, consume: (pages: AsyncIterable<Candidate[]>) => Promise<T>): Promise<T>;
  /** Hands over the id of each selected row whose aggregate has a newer event that is sent. False where the mapping cannot tell. */
  overtaken(selection: RowSelection, onId: (id: string) => void): Promise<boolean>;
  /** These rows, in the order given. */
  samples(change: Change, ids: string[]): Promise<SampleRow[]>;
  /** The source's tables, the main one first. */
  tables(): Promise<TableReference[]>;
  /** Some of the rows that a selection asks for, in no order. */
  texts(selection: RowSelection, most: number): Promise<RowText[]>;
  /** Whether the payloads of these rows are JSON: by their column's type, or else by most of the source's other rows. */
  holdsJson(change: Change, exceptId: string): Promise<boolean>;
  /** An estimate of the write-ahead log that deleting so much would write. */
  logBytes(change: Change, volume: Volume): Promise<number>;
  /** Where changed rows are now, by id. A row that is in none of the source's tables is absent. */
  locate(
    changeSummary: ChangeSummary,
    ids: string[],
    replay?: StartedReplay,
  ): Promise<Map<string, RowLocation>>;
  /**
   * Looks for messages that the relay may have put in a new row: in its table of dead rows, and if it requeues, among the
   * undelivered ones. By message id. Undefined if there are dead rows, and no message id to find them by.
   */
  findMoved(messageIds: string[]): Promise<Map<string, RowLocation> | undefined>;
  /** The backlog, counted no further than `most`. */
  backlog(most: number): Promise<number>;
  replicationLag(): Promise<ReplicationLag>;
}

/** A version is what binds a row, and may go on after a space with more that does not. */
export function boundPartOf(version: string): string {
  return version.split(' ', 1)[0] ?? version;
}
