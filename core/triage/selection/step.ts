import { ConsoleError } from '@/contract/errors';
import type { Source } from '@/core/sources/source';
import { causeOf } from '@/core/triage/causes/cause-of';
import { type Cursor, largestWindow } from '@/outbox/cursor';
import type { ScanStep } from '@/outbox/messages';
import { unlessTimedOut } from '@/outbox/source-error';
import { type Selection, statementMsOf } from './selection';

const firstWindow = 2000;

function withSmallerWindow(cursor: Cursor): Cursor {
  if (cursor.window === 1)
    throw new ConsoleError(
      'source-timeout',
      'The source cannot look at even one row within `searchTimeout`.',
    );
  return { ...cursor, order: 'key', window: cursor.window ? Math.ceil(cursor.window / 8) : firstWindow };
}

/**
 * Reads up to `limit` rows in one short transaction. If that runs out of time, the cursor switches to windows of the
 * key's index, whose work is bounded whatever the filter. So every search makes progress, and knows how far it is.
 */
export async function takeStep(
  { settings, outbox }: Source,
  { query, cause }: Selection,
  cursor: Cursor,
  limit: number,
): Promise<ScanStep> {
  const timeoutMs = statementMsOf(settings);
  const started = performance.now();
  const step = await unlessTimedOut(
    outbox.messages.scan(query, cursor, { limit, withErrors: cause !== undefined, timeoutMs }),
  );
  if (!step) return { rows: [], next: withSmallerWindow(cursor) };
  const { next } = step;
  const rows = step.rows.filter(({ error }) => cause === undefined || causeOf(settings, error).id === cause);
  if (next?.window && performance.now() - started < timeoutMs / 4)
    next.window = Math.min(next.window * 2, largestWindow);
  return { rows, next };
}
