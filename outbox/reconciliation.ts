import type { CheckSettings, InboxSettings } from '@/contract/config/reconciliation';
import type { RowSelection } from './changes';
import type { KeyRange } from './sweeps';

/** Reads sent rows, inboxes and checks. An inbox or a check may be in another database than the source. */
export interface Reconciliation {
  /** As `Outbox.address.server`. */
  serverOf(subject: InboxSettings | CheckSettings): string;
  /** That long ago, by the source's clock. */
  timeAgo(ms: number): Promise<string>;
  sentRows(inbox: InboxSettings, request: SentRequest): Promise<SentPage>;
  /** The sent rows that a batch with this selection would take, within a range of keys if one is given. */
  selectedRows(inboxes: InboxSettings[], selection: RowSelection, range?: KeyRange): Promise<SelectedRow[]>;
  /** Opens one transaction on an inbox, in which `work` may look up as many pages of message ids as it has. */
  readInbox<T>(inbox: InboxSettings, work: (findConsumed: FindConsumed) => Promise<T>): Promise<T>;
  /** Those of these rows that exist, and that the inbox's `expects` leaves out. */
  unexpected(inbox: InboxSettings, ids: string[]): Promise<Set<string>>;
  /** Null for an empty inbox. */
  oldestConsumed(inbox: InboxSettings & Required<Pick<InboxSettings, 'consumedAt'>>): Promise<string | null>;
  /** The first rows of a check's query, each as its columns' names and texts. */
  violations(check: CheckSettings, limit: number): Promise<[column: string, text: string | null][][]>;
}

/** Those of these messages that the inbox has, each with when it was consumed if the inbox says. */
export type FindConsumed = (messageIds: string[]) => Promise<Map<string, string | null>>;

export interface SentRow {
  id: string;
  messageId: string | null;
  type: string | null;
  createdAt: string | null;
  sentAt: string;
  isExpected: boolean;
}

export interface SelectedRow extends Pick<SentRow, 'id' | 'messageId' | 'type' | 'sentAt'> {
  /** Opaque, for `Protection.confirmed`. Any write to the row changes it. */
  version: string;
  /** Whether each of the inboxes expects it, in the order in which they were given. */
  isExpected: boolean[];
}

export interface SentRequest {
  /** The earliest time of sending. */
  from: string | null;
  /** The last row of the previous page. */
  after: Pick<SentRow, 'sentAt' | 'id'> | null;
  limit: number;
  /** Rows of earlier pages to look at again. */
  recheck: string[];
}

export interface SentPage {
  /** In the order in which they were sent. */
  rows: SentRow[];
  /** Rows sent since this time are still within the inbox's `grace`, and were not read. */
  before: string;
  /** Those of `recheck` that still exist and are not discarded. */
  stillWanted: Set<string>;
}
