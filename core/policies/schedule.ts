import { Cron } from 'croner';
import type { RetentionSettings } from '@/contract/config/retention';

/** The next ticks after a time; none where the schedule is left to an outside scheduler. */
export function ticksAfter({ cron, timezone }: RetentionSettings, time: Date, count = 1): Date[] {
  return cron === null ? [] : new Cron(cron, { timezone }).nextRuns(count, time);
}

export function whyResting({ window, timezone }: RetentionSettings, now: Date): string | undefined {
  if (window === undefined) return undefined;
  const [from = '', to = ''] = window.split('-').map((time) => time.trim());
  const time = now.toLocaleTimeString('en-GB', {
    timeZone: timezone,
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  });
  const isInside = from < to ? from <= time && time < to : from <= time || time < to;
  return isInside ? undefined : `Resting until ${from} (${timezone}), when the policy's window opens.`;
}
