import { clsx } from 'clsx';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isTrouble, levels } from '@/components/health/levels';
import { StateMark } from '@/components/ui/badge';
import type { Health } from '@/contract/health';
import { countOf } from '@/contract/wording';
import { SourceLine } from './source-line';
import { SourceRow } from './source-row';

/** More than this would not fit the first screen. */
export const mostUnfolded = 8;
const mostFullRows = 6;

function Rows({ sources, isFull }: { sources: Health[]; isFull: boolean }): ReactNode {
  const Row = isFull ? SourceRow : SourceLine;
  return (
    <ul className="divide-y">
      {sources.map((health) => (
        <Row key={health.name} health={health} />
      ))}
    </ul>
  );
}

function Folded({ level, sources }: { level: 'notice' | 'healthy'; sources: Health[] }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const { length } = sources;
  if (length === 0) return null;
  return (
    <div className="divide-y">
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setIsOpen(!isOpen)}
        className="flex min-h-11 w-full items-center gap-2.5 px-4 text-left font-medium -outline-offset-2 hover:bg-canvas"
      >
        <span aria-hidden>
          <StateMark {...levels[level]} />
        </span>
        {level === 'healthy'
          ? countOf(length, 'healthy source')
          : `${countOf(length, 'source')} with a notice`}
        <ChevronRight aria-hidden className={clsx('size-4 text-muted', isOpen && 'rotate-90')} />
      </button>
      {isOpen && <Rows sources={sources} isFull={false} />}
    </div>
  );
}

/** `sources` are worst first. */
export function SourceList({ sources }: { sources: Health[] }): ReactNode {
  if (sources.length <= mostUnfolded) return <Rows sources={sources} isFull />;
  const inTrouble = sources.filter(({ verdict }) => isTrouble(verdict.level));
  return (
    <div className="divide-y">
      {inTrouble.length > 0 && <Rows sources={inTrouble} isFull={inTrouble.length <= mostFullRows} />}
      {(['notice', 'healthy'] as const).map((level) => (
        <Folded
          key={level}
          level={level}
          sources={sources.filter(({ verdict }) => verdict.level === level)}
        />
      ))}
    </div>
  );
}
