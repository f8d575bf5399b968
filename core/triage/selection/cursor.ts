import { z } from 'zod';
import { text } from '@/contract/api/endpoint';
import { ConsoleError } from '@/contract/errors';
import { isSourceError } from '@/outbox/source-error';

export const largestWindow = 1_000_000;

const cursorShape = z.object({
  /** Which of the selection's scopes is being read. */
  scope: z.int().min(0),
  descending: z.boolean(),
  /** Absent until the first step in a scope has chosen it. */
  order: z.enum(['createdAt', 'key']).optional(),
  byTime: z.union([z.object({ time: text, id: text }), z.literal('all')]).optional(),
  byKey: text.optional(),
  /** Set once the source has proved too slow to search at one go: the rows that each step looks at. */
  window: z.int().min(1).max(largestWindow).optional(),
  /** Rows known to have been looked at. */
  looked: z.int().min(0),
});
export type Cursor = z.infer<typeof cursorShape>;

export function firstCursor(descending: boolean, scope = 0, looked = 0): Cursor {
  return { scope, descending, looked };
}

export function encodeCursor(cursor: Cursor): string {
  return Buffer.from(JSON.stringify(cursor)).toString('base64url');
}

export const wrongCursor = (): ConsoleError =>
  new ConsoleError('invalid-input', 'cursor: is not a cursor of this list');

/** Whether the source could not read one of the cursor's values, as when it comes from another source's list. */
export function isFaultOf({ byKey, byTime }: Cursor, error: unknown): boolean {
  const values = [byKey, ...(typeof byTime === 'object' ? [byTime.time, byTime.id] : [])];
  if (!isSourceError(error, 'invalidValue')) return false;
  return values.some((value) => value !== undefined && error.message.includes(`"${value}"`));
}

export function decodeCursor(encoded: string): Cursor {
  try {
    return cursorShape.parse(JSON.parse(Buffer.from(encoded, 'base64url').toString()));
  } catch {
    throw wrongCursor();
  }
}
