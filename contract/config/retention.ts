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
  /** How long sent rows are kept. */
  keep: duration,
  /** Overrides `keep` for sent rows of these types. */
  byType: z.record(z.string(), duration).default({}),
  /** Discarded and dead rows stay, unless they are named here. They are always archived. */
  keepDiscarded: duration.optional(),
  keepDead: duration.optional(),
  /** Sent rows stay until each of the source's inboxes has them. */
  keepUnconsumed: flag.default(false),
  archive: flag.default(true),
  /** How long archives and before-images are kept. Default: for ever. */
  keepArchive: duration.optional(),
  /** Null leaves the schedule to `outbox-console purge run`. */
  cron: cron.nullable().default('0 3 * * *'),
  timezone: timeZone.default('UTC'),
  /** The hours in which a run may delete. Outside them it waits. */
  window: z
    .string()
    .regex(new RegExp(`^${clockTime} ?- ?${clockTime}$`), 'expected two times of day, such as 22:00-06:00')
    .optional(),
  /** A larger run waits for a person. Default: set when the policy is approved. */
  mostRows: positiveCount.optional(),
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
      /** The bucket's address, with a prefix if wanted: https://s3.eu-west-1.amazonaws.com/bucket/prefix */
      url: z.url({ protocol: /^https?$/, error: "expected the bucket's http:// or https:// address" }),
      /** For an address that does not name its region. */
      region: z.string().default('us-east-1'),
      /** Without keys, credentials are looked for where the AWS SDK looks. */
      accessKeyId: z.string().optional(),
      secretAccessKey: z.string().optional(),
      sessionToken: z.string().optional(),
    })
    .refine(
      ({ accessKeyId, secretAccessKey, sessionToken }) =>
        accessKeyId === undefined
          ? (secretAccessKey ?? sessionToken) === undefined
          : secretAccessKey !== undefined,
      'expected both accessKeyId and secretAccessKey, or no keys at all',
    ),
});
