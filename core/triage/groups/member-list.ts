import type { MessageSummary } from '@/contract/message';
import type { Source } from '@/core/sources/source';
import { maskedSummary } from '@/core/triage/message/summary';
import type { Selection } from '@/core/triage/selection/selection';
import { takeStep } from '@/core/triage/selection/step';
import type { Cursor } from '@/outbox/cursor';
import type { MemberCursor } from './group-cursor';
import { inGroup } from './member-ids';

interface ReadRow {
  summary: MessageSummary;
  /** Continues after this row. */
  cursor: Cursor;
}

export interface Stretch {
  rows: ReadRow[];
  /** Continues after all of them; null at the member's end. */
  next: Cursor | null;
}

/** One member's part in a group's list. Its `cursor` stands before the rows that are read and not yet listed. */
export interface MemberList extends MemberCursor {
  ahead?: Stretch;
  isFinished?: boolean;
}

/** A cause may be rare among the rows that the source returns. */
const rowsForACause = 2000;

export async function readStretch(
  source: Source,
  selection: Selection,
  cursor: Cursor,
  most: number,
): Promise<Stretch> {
  const step = await takeStep(source, selection, cursor, selection.cause ? rowsForACause : most);
  const scanned = step.rows.slice(0, most);
  const next = scanned.length < step.rows.length ? (scanned.at(-1)?.cursor ?? cursor) : step.next;
  if (scanned.length === 0) return { rows: [], next };
  const summaries = await source.outbox.messages.summaries(selection.query.state, scanned);
  const cursors = new Map(scanned.map((row) => [row.id, row.cursor]));
  const rows = summaries.map((row) => ({
    summary: inGroup(source, maskedSummary(source.settings, row)),
    cursor: cursors.get(row.id) ?? cursor,
  }));
  return { rows, next };
}

export function lookAhead(list: MemberList, stretch: Stretch): void {
  const [first] = stretch.rows;
  list.ahead = first && stretch;
  if (first) list.head = first.summary.createdAt;
  else if (stretch.next) list.cursor = stretch.next;
  else list.isFinished = true;
}

/** Undefined if the member has to be read first. */
export function takeRow(list: MemberList): ReadRow | undefined {
  if (!list.ahead) return undefined;
  const [row, ...rows] = list.ahead.rows as [ReadRow, ...ReadRow[]];
  list.cursor = row.cursor;
  lookAhead(list, { rows, next: list.ahead.next });
  return row;
}

/** Members whose next row is not known come first, and rows with no time last. The times sort as text. */
export function byHead(a: MemberList, b: MemberList): number {
  const rank = ({ head }: MemberList): number => (head === undefined ? 0 : head === null ? 2 : 1);
  if (!a.head || !b.head) return rank(a) - rank(b);
  const order = a.head === b.head ? a.source.name.localeCompare(b.source.name) : a.head < b.head ? -1 : 1;
  return a.cursor.descending ? -order : order;
}
