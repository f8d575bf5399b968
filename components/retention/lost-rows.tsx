import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { type LostRows, nameLostRows } from '@/contract/archive';
import { countOf } from '@/contract/wording';

const mostShown = 5;

/** The chunks that a search of the archive could not read. */
export function LostRowsNotice({ lost }: { lost: LostRows[] }): ReactNode {
  if (lost.length === 0) return null;
  const total = lost.reduce((sum, { rows }) => sum + rows, 0);
  return (
    <div className="px-4 py-2">
      <Notice tone="warn" title={`${countOf(total, 'archived row')} could not be searched`}>
        {lost.slice(0, mostShown).map((chunk) => (
          <p key={chunk.batch}>
            A chunk of{' '}
            <Link href={`/operations/${chunk.operation}`} className="link">
              this operation
            </Link>{' '}
            is {chunk.problem}: {nameLostRows(chunk)}.
          </p>
        ))}
        {lost.length > mostShown && <p>And {countOf(lost.length - mostShown, 'more chunk')}.</p>}
      </Notice>
    </div>
  );
}
