import { Cron } from 'croner';
import { z } from 'zod';
import { duration } from '@/contract/duration';
import type { State } from '@/contract/states';
import { flag, positiveCount, timeZone } from './values';

const clockTime = '([01]\\d|2[0-3]):[0-5]\\d';

function isCron(pattern: string): boolean {
  try {
    // croner reads a text with a colon as one fixed date.
    return !pattern.includes(':') && new Cron(pattern).nextRun() !== null;
  } catch {
    return false;
  }
}

const cron = z.string().refine(isCron, 'expected a cron pattern that comes due, such as "0 3 * * *"');

export const retentionSettings = z.strictObject({
  keep: duration.describe('How long sent rows are kept.'),
  byType: z.record(z.string(), duration).default({}).describe('The same for sent rows of the named types.'),
  keepDiscarded: duration.optional().describe('The same for discarded rows, which otherwise stay.'),
  keepDead: duration.optional().describe('The same for dead rows.'),
  keepUnconsumed: flag.default(false).describe('Keeps sent rows until every inbox has them.'),
  archive: flag.default(true).describe('`false` keeps only the keys of purged sent rows.'),
  keepArchive: duration
    .optional()
    .describe("How long the archives of all the source's operations are kept. Without it, they stay."),
  cron: cron
    .nullable()
    .default('0 3 * * *')
    .describe('The schedule. `null` leaves it to `outbox-console purge run`.'),
  timezone: timeZone.default('UTC').describe("The schedule's zone."),
  window: z
    .string()
    .regex(new RegExp(`^${clockTime} ?- ?${clockTime}$`), 'expected two times of day, such as 22:00-06:00')
    .optional()
    .describe('The hours in which it may delete, such as `22:00-06:00`.'),
  mostRows: positiveCount
    .optional()
    .describe(
      'A larger run waits for a person. Defaults to three times the approved run, and at least 10,000.',
    ),
});
export type RetentionSettings = z.infer<typeof retentionSettings>;

/** Each state that the policy purges, with the age at which it does. */
export function agesOf({
  keep,
  keepDiscarded,
  keepDead,
}: RetentionSettings): { state: State; age: number }[] {
  const ages = [
    ['sent', keep],
    ['discarded', keepDiscarded],
    ['dead', keepDead],
  ] as const;
  return ages.flatMap(([state, age]) => (age === undefined ? [] : [{ state, age }]));
}

export const archiveSettings = z.strictObject({
  s3: z
    .strictObject({
      url: z
        .url({ protocol: /^https?$/, error: "expected the bucket's http:// or https:// address" })
        .describe('Its address, with any prefix.'),
      region: z.string().default('us-east-1').describe('For an address that names none.'),
      accessKeyId: z.string().optional().describe("Without keys, the AWS SDK's credential chain is used."),
      secretAccessKey: z.string().optional().describe("The key's secret."),
      sessionToken: z.string().optional().describe('For temporary keys.'),
    })
    .refine(
      ({ accessKeyId, secretAccessKey, sessionToken }) =>
        accessKeyId === undefined
          ? (secretAccessKey ?? sessionToken) === undefined
          : secretAccessKey !== undefined,
      'expected both accessKeyId and secretAccessKey, or no keys at all',
    )
    .describe('An S3-compatible bucket.'),
});
