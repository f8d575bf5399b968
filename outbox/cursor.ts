import { z } from 'zod';
import { text } from '@/contract/api/endpoint';
import { type ConsoleError, invalidFields } from '@/contract/errors';

export const largestWindow = 1_000_000;

export const cursorShape = z.object({
  /** Which table of the query is being read: the main one, then each that a state has to itself. */
  scope: z.int().min(0),
  descending: z.boolean(),
  /** Absent until the first step in a table has chosen it. */
  order: z.enum(['createdAt', 'key']).optional(),
  byTime: z.union([z.object({ time: text, id: text }), z.literal('all')]).optional(),
  byKey: text.optional(),
  /** Set once the source has proved too slow to search in one statement: how many rows each step looks at. */
  window: z.int().min(1).max(largestWindow).optional(),
  /** Rows known to have been looked at. */
  looked: z.int().min(0),
});

/** How far a list has been read. It travels to the client and back, so its field names are fixed. */
export type Cursor = z.infer<typeof cursorShape>;

export function firstCursor(descending: boolean, scope = 0, looked = 0): Cursor {
  return { scope, descending, looked };
}

export function encodeCursor(cursor: Cursor): string {
  return Buffer.from(JSON.stringify(cursor)).toString('base64url');
}

export const wrongCursor = (): ConsoleError =>
  invalidFields({ path: 'cursor', problem: 'is not a cursor of this list' });

export function decodeCursor(encoded: string): Cursor {
  try {
    return cursorShape.parse(JSON.parse(Buffer.from(encoded, 'base64url').toString()));
  } catch {
    throw wrongCursor();
  }
}
