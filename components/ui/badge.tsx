import { clsx } from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Tone, tones } from './tone';

interface BadgeProps {
  tone?: Tone;
  /** Default: the tone's own; a neutral badge has none. */
  icon?: LucideIcon;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon, children }: BadgeProps): ReactNode {
  const { text, tint } = tones[tone];
  const Icon = icon ?? (tone === 'neutral' ? undefined : tones[tone].icon);
  return (
    <span
      className={clsx(
        'inline-flex h-5 shrink-0 items-center gap-1 rounded px-1.5 align-middle text-xs font-medium whitespace-nowrap',
        text,
        tint,
      )}
    >
      {Icon && <Icon aria-hidden className="size-3" />}
      {children}
    </span>
  );
}

/** A tone's icon alone, where there is no room for a badge. */
export function StateMark({ tone, label }: { tone: Tone; label: string }): ReactNode {
  const { icon: Icon, text } = tones[tone];
  return <Icon role="img" aria-label={label} className={clsx('size-4 shrink-0', text)} />;
}
