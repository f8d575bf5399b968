import { z } from 'zod';
import { certificate } from './erasure';
import { operationKind } from './kinds';
import { operationResult } from './operation';
import { state } from './states';

export const outcomes = [
  'delivered',
  'deadAgain',
  'waiting',
  'gone',
  'done',
  'recalled',
  'rolledBack',
  'notRun',
  'skipped',
  'unknown',
] as const;
const outcome = z.enum(outcomes);
export type Outcome = z.infer<typeof outcome>;

export const outcomeLabels: Record<Outcome, string> = {
  delivered: 'Delivered',
  deadAgain: 'Dead again',
  waiting: 'Still waiting',
  gone: 'Gone',
  done: 'Done',
  recalled: 'Recalled',
  rolledBack: 'Rolled back',
  notRun: 'Not run',
  skipped: 'Skipped',
  unknown: 'Unknown',
};

export const receipt = z.object({
  /** When the outcomes were last read from the source. */
  at: z.string(),
  result: operationResult.nullable(),
  /** following: some outcomes may still come. final: none will change. live: none are stored, so they show the rows as they are now. */
  reading: z.enum(['following', 'final', 'live']),
  /** Why the source could not be read just now, if the outcomes are older for that. */
  problem: z.string().nullable(),
  /** Adds up to `counts.selected`. */
  outcomes: z.array(
    z.object({
      outcome,
      count: z.number(),
      /** The new cause of a row that is dead again, why one was skipped, or where an unknown one is now. */
      details: z.array(z.object({ label: z.string(), count: z.number(), exampleIds: z.array(z.string()) })),
    }),
  ),
  /** Rows that have come to match the selection since the dry run; null where that has no meaning. */
  newlyMatching: z.number().nullable(),
  /** How many of a replay's messages each inbox has; null where it has not answered. */
  consumed: z.array(z.object({ inbox: z.string(), count: z.number().nullable() })),
  /** The inboxes that lack some of its delivered messages. */
  lacking: z.array(z.object({ inbox: z.string(), count: z.number() })),
  /** On a group: the outcomes in each member that has rows, and the part that has their own receipt. */
  members: z
    .array(
      z.object({
        member: z.string(),
        operation: z.string(),
        result: operationResult.nullable(),
        outcomes: z.array(z.object({ outcome, count: z.number() })),
      }),
    )
    .optional(),
  /** Of an erasure that has completed. */
  certificate: certificate.optional(),
  /** Later operations that took some of its rows. */
  later: z.array(z.object({ id: z.string(), kind: operationKind, state, rows: z.number() })),
});
export type Receipt = z.infer<typeof receipt>;
