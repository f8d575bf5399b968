// What the table and the archive share when they are searched for a pasted text.
import { z } from 'zod';
import { limits } from '@/contract/limits';
import { paging, text } from './endpoint';

const findText = text
  .trim()
  .min(1)
  .refine((value) => value.length <= limits.findLength, `may be ${limits.findLength} characters long at most`)
  .refine((value) => value.isWellFormed(), 'holds a character that no stored text can hold');

export const findInput = {
  name: text,
  find: findText,
  /** `ids` compares whole ids, which is quick. `contents` reads every row for the text as a word of any column. */
  in: z.enum(['ids', 'contents']).default('ids'),
  cursor: paging.cursor,
};

/** The more a field says about which message is meant, the earlier it stands. */
export const matchFields = [
  'messageId',
  'correlationId',
  'aggregate',
  'id',
  'payload',
  'headers',
  'column',
  'error',
] as const;
export type MatchField = (typeof matchFields)[number];

export const match = z.object({
  field: z.enum(matchFields),
  /** As a filter would name it, such as `payload.order.id`; for a column that is not mapped, its name. */
  place: z.string(),
  /** The value there, masked, and cut around the text if it is long. */
  value: z.string(),
  /** Whether the text is the whole value, rather than a word of it. */
  whole: z.boolean(),
});
export type Match = z.infer<typeof match>;

export const coverage = {
  /** More messages match than are given. */
  more: z.boolean(),
  /** Set when time ran out: it goes on from there. */
  nextCursor: z.string().nullable(),
  /** What was left out of the search and why, in sentences. */
  notSearched: z.array(z.string()),
};
