import { z } from 'zod';

/** What only the application's team can answer about a mapping. */
export const openQuestion = z.strictObject({
  question: z.string().describe('What to ask.'),
  affects: z
    .array(z.enum(['backlog', 'dead', 'ages']))
    .default([])
    .describe('The figures that it marks as doubtful: `backlog`, `dead` or `ages`.'),
});
export type OpenQuestion = z.infer<typeof openQuestion>;
