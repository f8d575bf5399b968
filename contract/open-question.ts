import { z } from 'zod';

/** What only the application's team can answer about a mapping. */
export const openQuestion = z.strictObject({
  question: z.string(),
  /** The figures that another answer would change. */
  affects: z.array(z.enum(['backlog', 'dead', 'ages'])).default([]),
});
export type OpenQuestion = z.infer<typeof openQuestion>;
