import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { type Tone, tones } from './tone';

/** A bar that shows parts of a whole. Screen readers skip it, so show the numbers beside it. */
export function Meter({
  total,
  parts,
  thin,
}: {
  total: number;
  parts: { count: number; tone: Tone }[];
  thin?: boolean;
}): ReactNode {
  return (
    <div
      aria-hidden
      className={clsx('flex gap-px overflow-hidden rounded-full bg-sunken', thin ? 'h-1' : 'h-2')}
    >
      {parts.map(
        ({ count, tone }, index) =>
          count > 0 && (
            <div
              key={index}
              className={clsx('min-w-0.5 motion-safe:transition-[width]', tones[tone].fill)}
              style={{ width: `${(100 * count) / Math.max(total, count)}%` }}
            />
          ),
      )}
    </div>
  );
}
