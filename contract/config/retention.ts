import { z } from 'zod';
import { duration } from '@/contract/duration';
import { timeZone } from './values';

export const retentionSettings = z.strictObject({
  keep: duration,
  cron: z.string().default('0 3 * * *'),
  timezone: timeZone.default('UTC'),
});
export type RetentionSettings = z.infer<typeof retentionSettings>;
