import { clsx } from 'clsx';
import { CircleHelp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Figure } from '@/contract/figure';
import { formatCount } from '@/contract/quantities';
import { formatExact } from './format';

const qualifiers = {
  atLeast: { sign: '≥', words: 'at least' },
  estimate: { sign: '≈', words: 'about' },
};

/** A lower bound, an estimate and a figure that rests on a guess are marked as such, and an unknown figure is never a number. */
export function FigureValue(props: { figure: Figure; format?: (value: number) => string }): ReactNode {
  const { value, quality, reason, at, openQuestions = [] } = props.figure;
  const title =
    [
      reason,
      ...openQuestions.map((question) => `Open question: ${question}`),
      at && `Read at ${formatExact(Date.parse(at))}`,
    ]
      .filter(Boolean)
      .join('\n') || undefined;
  if (value === null || quality === 'unknown') {
    return (
      <span title={title} className="font-normal text-muted">
        unknown
      </span>
    );
  }
  return (
    <span title={title} className="relative whitespace-nowrap tabular-nums">
      {quality !== 'exact' && (
        <>
          <span aria-hidden className="mr-0.5 font-normal text-muted">
            {qualifiers[quality].sign}
          </span>
          <span className="sr-only select-none">{qualifiers[quality].words} </span>
        </>
      )}
      {(props.format ?? formatCount)(value)}
      {openQuestions.length > 0 && (
        <>
          <CircleHelp aria-hidden className="ml-1 inline size-[0.8em] align-baseline text-warn" />
          <span className="sr-only"> (rests on an open question)</span>
        </>
      )}
    </span>
  );
}

/** A row of `Stat`s that wraps. */
export function Stats({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <dl className={clsx('grid gap-4', className ?? 'grid-cols-[repeat(auto-fit,minmax(8rem,1fr))]')}>
      {children}
    </dl>
  );
}

export function Stat({
  label,
  note,
  children,
}: {
  label: string;
  note?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-xs text-muted">{label}</dt>
      <dd className="text-xl font-semibold tracking-tight tabular-nums">{children}</dd>
      {note && <dd className="text-xs text-muted">{note}</dd>}
    </div>
  );
}
