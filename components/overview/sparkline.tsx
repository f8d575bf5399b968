import type { ReactNode } from 'react';

const [width, height, margin] = [96, 24, 2];

/** The scale goes up to at least this, so that a row or two, or a second or two, do not look like a peak. */
const leastTop = 10;

/** From 0 to its own highest value. A missing value breaks the line, and one between two gaps is a dot. */
export function Sparkline({ values }: { values: (number | null)[] }): ReactNode {
  const highest = Math.max(...values.map((value) => value ?? 0), leastTop);
  const path = values.map((value, index) => {
    if (value === null) return '';
    const x = margin + (index / Math.max(values.length - 1, 1)) * (width - 2 * margin);
    const y = height - margin - (value / highest) * (height - 2 * margin);
    const point = `${x.toFixed(1)} ${y.toFixed(1)}`;
    return (values[index - 1] ?? null) === null ? `M${point}h0` : `L${point}`;
  });
  return (
    <svg aria-hidden viewBox={`0 0 ${width} ${height}`} className="h-6 w-24 max-w-full shrink-0 fill-none">
      <path d={`M${margin} ${height - margin}H${width - margin}`} className="stroke-line" />
      <path
        d={path.join('')}
        strokeWidth={1.5}
        strokeLinecap="round"
        strokeLinejoin="round"
        className="stroke-accent"
      />
    </svg>
  );
}
