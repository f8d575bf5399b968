import { CircleCheck, CircleDashed, Info, type LucideIcon, OctagonAlert, TriangleAlert } from 'lucide-react';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'neutral';

/** Each tone has its own icon, so that meaning never depends on colour alone. */
export const tones: Record<Tone, { icon: LucideIcon; text: string; tint: string; fill: string }> = {
  good: { icon: CircleCheck, text: 'text-good', tint: 'bg-good-soft', fill: 'bg-good' },
  warn: { icon: TriangleAlert, text: 'text-warn', tint: 'bg-warn-soft', fill: 'bg-warn' },
  bad: { icon: OctagonAlert, text: 'text-bad', tint: 'bg-bad-soft', fill: 'bg-bad' },
  info: { icon: Info, text: 'text-info', tint: 'bg-info-soft', fill: 'bg-info' },
  neutral: { icon: CircleDashed, text: 'text-muted', tint: 'bg-sunken', fill: 'bg-line-strong' },
};
