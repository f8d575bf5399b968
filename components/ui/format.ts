import { formatSeconds } from '@/contract/quantities';

export { formatBytes, formatCount, formatSeconds } from '@/contract/quantities';

/** `5m ago`, `in 2h 10m`. */
export function formatRelative(time: number, now: number): string {
  const seconds = Math.round((time - now) / 1000);
  if (Math.abs(seconds) < 5) return 'just now';
  return seconds < 0
    ? `${formatSeconds(-seconds, 1)} ago`
    : `in ${formatSeconds(seconds, seconds < 3600 ? 1 : 2)}`;
}

const exactTime = new Intl.DateTimeFormat('en-US', {
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
});

/** In the browser's zone, which it names. */
export function formatExact(time: number): string {
  return exactTime.format(time);
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
