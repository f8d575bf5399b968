import type { Tone } from '@/components/ui/tone';
import type { Verdict } from '@/contract/health';

/** For a verdict's level and a finding's severity alike. */
export const levels: Record<Verdict['level'], { tone: Tone; label: string }> = {
  critical: { tone: 'bad', label: 'Critical' },
  warning: { tone: 'warn', label: 'Warning' },
  unknown: { tone: 'neutral', label: 'Unknown' },
  notice: { tone: 'info', label: 'Notice' },
  healthy: { tone: 'good', label: 'Healthy' },
};
