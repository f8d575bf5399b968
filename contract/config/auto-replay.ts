import { z } from 'zod';
import { duration, second } from '@/contract/duration';
import { limits } from '@/contract/limits';
import { positiveCount } from './values';

const autoReplayRule = z.strictObject({
  /** A filter for the dead rows whose cause passes by itself, such as `error:ECONNREFUSED`. */
  q: z.string().trim().min(1, 'expected a filter, such as error:ECONNREFUSED'),
  every: duration.refine((value) => value >= second, 'expected at least 1s').prefault('10m'),
  /** Of one run. The next run takes the rest. */
  mostRows: positiveCount
    .refine((value) => value <= limits.autoReplayedRows, `expected at most ${limits.autoReplayedRows}`)
    .default(10_000),
  /** How often one message may be replayed automatically. */
  mostTimes: positiveCount.default(3),
});
export type AutoReplayRule = z.infer<typeof autoReplayRule>;

export const autoReplaySettings = z
  .array(autoReplayRule)
  .max(limits.autoReplayRules, `expected at most ${limits.autoReplayRules} rules`)
  .refine(
    (rules) => new Set(rules.map(({ q }) => q)).size === rules.length,
    'expected a different `q` in each rule',
  )
  .default([]);
