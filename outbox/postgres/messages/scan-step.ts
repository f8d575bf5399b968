import { type Cursor, firstCursor, wrongCursor } from '@/outbox/cursor';
import type { ScanOptions, ScanStep } from '@/outbox/messages';
import type { Transaction } from '@/outbox/postgres/connection';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import type { RowQuery } from '@/outbox/row-query';
import { isSourceError } from '@/outbox/source-error';
import { chooseOrder, idAhead, type KeyedRow, scanRows, timeColumnOf } from './scan';
import { type ListedScope, selectedScopes } from './scopes';

function after(cursor: Cursor, { id, time }: KeyedRow, rows: number): Cursor {
  const looked = cursor.looked + rows;
  return time === null ? { ...cursor, looked, byKey: id } : { ...cursor, looked, byTime: { time, id } };
}

/** Where to continue when the rows in the current order have run out. */
function nextOrder(scopes: ListedScope[], scope: ListedScope, cursor: Cursor): Cursor | null {
  if (cursor.order === 'createdAt' && !timeColumnOf(scope)?.notNull)
    return { ...cursor, order: 'key', byTime: 'all' };
  return cursor.scope + 1 < scopes.length
    ? firstCursor(cursor.descending, cursor.scope + 1, cursor.looked)
    : null;
}

async function readStep(
  transaction: Transaction,
  scopes: ListedScope[],
  from: Cursor,
  { limit, withErrors }: ScanOptions,
): Promise<ScanStep> {
  const scope = scopes[from.scope];
  if (!scope) throw wrongCursor();
  const cursor = { ...from, order: from.order ?? (await chooseOrder(transaction, scope, from.descending)) };
  const { window, looked } = cursor;
  const upTo = window === undefined ? undefined : await idAhead(transaction, scope, cursor, window);
  const found = await scanRows(transaction, scope, cursor, { limit, upTo, withErrors });

  const rows = found.map((row, index) => ({
    id: row.id,
    error: row.error,
    cursor: after(cursor, row, index + 1),
  }));
  const last = found[limit - 1];
  if (last) return { rows, next: after(cursor, last, limit) };
  if (window === undefined || upTo === undefined)
    return { rows, next: nextOrder(scopes, scope, { ...cursor, looked: looked + rows.length }) };
  return { rows, next: { ...cursor, byKey: upTo, looked: looked + window } };
}

/** Whether the source could not read one of the cursor's values, as when it comes from another source's list. */
function isFaultOf({ byKey, byTime }: Cursor, error: unknown): boolean {
  const values = [byKey, ...(typeof byTime === 'object' ? [byTime.time, byTime.id] : [])];
  if (!isSourceError(error, 'invalidValue')) return false;
  return values.some((value) => value !== undefined && error.message.includes(`"${value}"`));
}

export async function blamingCursor<T>(cursor: Cursor, reading: Promise<T>): Promise<T> {
  try {
    return await reading;
  } catch (error) {
    throw isFaultOf(cursor, error) ? wrongCursor() : error;
  }
}

export function scanStep(
  database: SourceDatabase,
  query: RowQuery,
  cursor: Cursor,
  options: ScanOptions,
): Promise<ScanStep> {
  const reading = database.read(
    (transaction, mapping) => readStep(transaction, selectedScopes(mapping, query), cursor, options),
    { statementMs: options.timeoutMs },
  );
  return blamingCursor(cursor, reading);
}
