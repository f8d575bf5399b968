import type { ConfigChanges } from '@/contract/api/config';

/** A line for each change. None if nothing has changed. */
export function describeChanges({ added, removed, renamed, changed, settings }: ConfigChanges): string[] {
  return [
    ...added.map((source) => `Added ${source}`),
    ...removed.map((source) => `Removed ${source}`),
    ...renamed.map(({ from, to }) => `Renamed ${from} to ${to}`),
    ...changed.map(({ source, settings }) => `Changed ${source}: ${settings.join(', ')}`),
    ...(settings.length > 0 ? [`Changed at the top: ${settings.join(', ')}`] : []),
  ];
}
