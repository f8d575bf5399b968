import { z } from 'zod';
import { duration, second } from '@/contract/duration';
import { limits } from '@/contract/limits';
import { positiveCount } from './values';

const autoReplayRule = z.strictObject({
  q: z
    .string()
    .trim()
    .min(1, 'expected a filter, such as error:ECONNREFUSED')
    .describe('A filter on the dead rows.'),
  every: duration
    .refine((value) => value >= second, 'expected at least 1s')
    .prefault('10m')
    .describe('How often it looks.'),
  mostRows: positiveCount
    .refine((value) => value <= limits.autoReplayedRows, `expected at most ${limits.autoReplayedRows}`)
    .default(10_000)
    .describe('The most rows in one run.'),
  mostTimes: positiveCount.default(3).describe('The most automatic replays of one message.'),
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
