import cronstrue from 'cronstrue';
import type { RetentionSettings } from '@/contract/config/retention';
import type { SourceSettings } from '@/contract/config/source';
import { describeDuration } from '@/contract/duration';

function cronInWords(cron: string): string {
  try {
    return cronstrue
      .toString(cron, { use24HourTimeFormat: true, verbose: true })
      .replace(', every hour, every day', '')
      .replace(/^./, (first) => first.toLowerCase());
  } catch {
    // The scheduler knows a few forms that have no wording.
    return cron;
  }
}

export function policySentences(
  {
    keep,
    byType,
    keepDiscarded,
    keepDead,
    keepUnconsumed,
    archive,
    keepArchive,
    cron,
    timezone,
    window,
  }: RetentionSettings,
  { inboxes = {}, purge }: Partial<Pick<SourceSettings, 'inboxes' | 'purge'>> = {},
): string[] {
  const unconsumed = `Those that an inbox lacks ${keepUnconsumed ? 'stay' : 'are deleted too'}.`;
  const undelivered = (label: string, age: number | undefined): string =>
    age === undefined
      ? `${label} rows stay.`
      : `${label} rows are archived and deleted after ${describeDuration(age)}.`;
  return [
    `Sent rows are ${archive ? 'archived and deleted' : 'deleted, with no archive,'} after ${describeDuration(keep)}.`,
    ...Object.entries(byType).map(([type, age]) => `Those of type ${type} after ${describeDuration(age)}.`),
    ...(keepUnconsumed || Object.keys(inboxes).length > 0 ? [unconsumed] : []),
    ...(purge?.dropPartitions ? ['A partition that holds only such rows is dropped.'] : []),
    undelivered('Discarded', keepDiscarded),
    undelivered('Dead', keepDead),
    cron === null
      ? 'It runs when `outbox-console purge run` is called.'
      : `Schedule: ${cronInWords(cron)} (${timezone}).`,
    ...(window === undefined ? [] : [`It rests outside ${window}.`]),
    `Archives and before-images are kept ${keepArchive === undefined ? 'for ever' : `for ${describeDuration(keepArchive)}`}.`,
  ];
}
