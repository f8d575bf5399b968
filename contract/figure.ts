import { z } from 'zod';

export const quality = z.enum(['exact', 'atLeast', 'estimate', 'unknown']);

/** What goes before a number of each quality. */
export const qualifiers = { exact: '', atLeast: 'at least ', estimate: 'about ', unknown: '' };

export const figure = z.object({
  value: z.number().nullable(),
  quality,
  /** When it was read. */
  at: z.string().optional(),
  /** Why it is not exact. */
  reason: z.string().optional(),
  /** Questions about the mapping that nobody has answered. Another answer would give another figure. */
  openQuestions: z.array(z.string()).optional(),
});
export type Figure = z.infer<typeof figure>;

export const tally = z.array(z.object({ label: z.string(), count: z.number() }));

export function unknownFigure(reason: string): Figure {
  return { value: null, quality: 'unknown', reason };
}
