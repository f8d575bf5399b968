import { z } from 'zod';
import { countOf } from './wording';

/** A chunk that has expired, or whose bucket cannot be reached, is neither. */
export const chunkProblems = ['damaged', 'missing'] as const;
export type ChunkProblem = (typeof chunkProblems)[number];

/** The rows of a batch whose chunk cannot be used. */
export const lostRows = z.object({
  operation: z.string(),
  batch: z.number(),
  problem: z.enum(chunkProblems),
  rows: z.number(),
  /** A search lists only the first few, starting with the id that it looked for. */
  ids: z.array(z.string()),
});
export type LostRows = z.infer<typeof lostRows>;

/** In chunks. */
export const searchProgress = z.object({
  read: z.number(),
  left: z.number(),
  /** Their index shows that they cannot match. */
  spared: z.number(),
});
export type SearchProgress = z.infer<typeof searchProgress>;

export const chunkProblemPhrases: Record<ChunkProblem, string> = {
  damaged: 'is damaged: it does not match its checksum',
  missing: 'is missing',
};

export const lostIdsShown = 10;

/** `ids 1, 2, 3 and 97 more`. */
export function nameLostRows({ ids, rows }: Pick<LostRows, 'ids' | 'rows'>): string {
  const shown = ids.slice(0, lostIdsShown);
  const rest = rows > shown.length ? ` and ${countOf(rows - shown.length, 'more', 'more')}` : '';
  return `${rows === 1 ? 'id' : 'ids'} ${shown.join(', ')}${rest}`;
}
