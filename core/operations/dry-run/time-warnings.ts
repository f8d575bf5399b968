import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';

/** For selected rows whose time is from before `earliestRealTime`. */
export function misdatedWarnings(count: number): PreviewWarning[] {
  if (count === 0) return [];
  const message = `${countOf(count, 'row has', 'rows have')} a time from the 1970s or before, such as 1970-01-01, which comes from a time that was never set or an epoch in the wrong unit. Such rows are older than any cut-off, however new they are. Check their real age before you go on.`;
  return [{ code: 'times-from-1970', count, message }];
}
