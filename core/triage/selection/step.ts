import { ConsoleError } from '@/contract/errors';
import { causeOf } from '@/core/triage/causes/cause-of';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import {
  chooseOrder,
  idAhead,
  type ScannedRow,
  scanRows,
  timeColumnOf,
} from '@/outbox/postgres/messages/scan';
import type { ListedScope } from '@/outbox/postgres/messages/scopes';
import type { Source } from '@/outbox/source';
import { unlessTimedOut } from '@/outbox/source-error';
import { type Cursor, firstCursor, isFaultOf, largestWindow, wrongCursor } from './cursor';
import { type MessageSelection, selectedScopes, statementMsOf } from './selection';

export interface Match {
  id: string;
  /** Goes on after this row. */
  cursor: Cursor;
}

export interface Step {
  matches: Match[];
  /** Null at the end of the selection. */
  next: Cursor | null;
}

const firstWindow = 2000;

function after(cursor: Cursor, { id, time }: ScannedRow, rows: number): Cursor {
  const looked = cursor.looked + rows;
  return time === null ? { ...cursor, looked, byKey: id } : { ...cursor, looked, byTime: { time, id } };
}

/** Where to go on when the rows in the present order have run out. */
function onward(scopes: ListedScope[], scope: ListedScope, cursor: Cursor): Cursor | null {
  if (cursor.order === 'createdAt' && !timeColumnOf(scope)?.notNull)
    return { ...cursor, order: 'key', byTime: 'all' };
  return cursor.scope + 1 < scopes.length
    ? firstCursor(cursor.descending, cursor.scope + 1, cursor.looked)
    : null;
}

async function readStep(
  transaction: Transaction,
  mapping: Mapping,
  selection: MessageSelection,
  from: Cursor,
  limit: number,
): Promise<Step> {
  const scopes = selectedScopes(mapping, selection);
  const scope = scopes[from.scope];
  if (!scope) throw wrongCursor();
  const cursor = { ...from, order: from.order ?? (await chooseOrder(transaction, scope, from.descending)) };
  const { window, looked } = cursor;
  const upTo = window === undefined ? undefined : await idAhead(transaction, scope, cursor, window);
  const { cause } = selection;
  const rows = await scanRows(transaction, scope, cursor, { limit, upTo, withErrors: cause !== undefined });

  const matches = rows.flatMap((row, index) =>
    cause === undefined || causeOf(mapping.settings, row.error).id === cause
      ? [{ id: row.id, cursor: after(cursor, row, index + 1) }]
      : [],
  );
  const last = rows[limit - 1];
  if (last) return { matches, next: after(cursor, last, limit) };
  if (window === undefined || upTo === undefined)
    return { matches, next: onward(scopes, scope, { ...cursor, looked: looked + rows.length }) };
  return { matches, next: { ...cursor, byKey: upTo, looked: looked + window } };
}

function slowedDown(cursor: Cursor): Cursor {
  if (cursor.window === 1)
    throw new ConsoleError(
      'source-timeout',
      'The source cannot look at even one row within `searchTimeout`.',
    );
  return { ...cursor, order: 'key', window: cursor.window ? Math.ceil(cursor.window / 8) : firstWindow };
}

/**
 * Reads up to `limit` rows in one short transaction. If that runs out of time, the cursor changes over to windows of
 * the key's index, whose work is bounded whatever the filter: so every search gets on, and knows how far it is.
 */
export async function takeStep(
  source: Source,
  selection: MessageSelection,
  cursor: Cursor,
  limit: number,
): Promise<Step> {
  const statementMs = statementMsOf(source);
  const started = performance.now();
  const step = await unlessTimedOut(
    source.read((transaction, mapping) => readStep(transaction, mapping, selection, cursor, limit), {
      statementMs,
    }),
  ).catch((error: unknown) => {
    throw isFaultOf(cursor, error) ? wrongCursor() : error;
  });
  if (!step) return { matches: [], next: slowedDown(cursor) };
  if (step.next?.window && performance.now() - started < statementMs / 4)
    step.next.window = Math.min(step.next.window * 2, largestWindow);
  return step;
}
