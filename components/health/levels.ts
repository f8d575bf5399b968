import type { Tone } from '@/components/ui/tone';
import { type Verdict, verdictLevels } from '@/contract/health';
import { formatCount } from '@/contract/quantities';

/** For a verdict's level and a finding's severity alike. */
export const levels: Record<Verdict['level'], { tone: Tone; label: string }> = {
  critical: { tone: 'bad', label: 'Critical' },
  warning: { tone: 'warn', label: 'Warning' },
  unknown: { tone: 'neutral', label: 'Unknown' },
  notice: { tone: 'info', label: 'Notice' },
  healthy: { tone: 'good', label: 'Healthy' },
};

export const isTrouble = (level: Verdict['level']): boolean => level !== 'healthy' && level !== 'notice';

/** `1 critical, 2 healthy`. */
export function tally(countAt: (level: Verdict['level']) => number): string {
  return verdictLevels
    .filter((level) => countAt(level) > 0)
    .map((level) => `${formatCount(countAt(level))} ${levels[level].label.toLowerCase()}`)
    .join(', ');
}
