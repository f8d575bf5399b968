import { z } from 'zod';

/** Why the archived values of a column cannot go back as they were. */
export const columnProblem = z.object({
  /** Its name in the archive. */
  column: z.string(),
  /** Its name in the table, which `select.columns` can make another. */
  target: z.string(),
  /** `generated`: the table would compute other values. `changed`, `refused`: its type would alter some, or rejects some. */
  problem: z.enum(['missing', 'generated', 'changed', 'refused']),
  /** The type that it has now. */
  type: z.string().nullable(),
  /** The table's columns that would get no archived value. If it was renamed, it is one of these. */
  candidates: z.array(z.string()),
});
export type ColumnProblem = z.infer<typeof columnProblem>;

export function describeColumnProblem({
  target,
  problem,
  type,
}: Omit<ColumnProblem, 'column' | 'candidates'>): string {
  return {
    missing: `The table has no column \`${target}\`.`,
    generated: `\`${target}\` is a generated column, and would not get its archived values.`,
    changed: `\`${target}\` now has the type ${type}, which would change archived values.`,
    refused: `\`${target}\` now has the type ${type}, which rejects archived values.`,
  }[problem];
}
