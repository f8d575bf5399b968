import type { ReactNode } from 'react';
import { Meter } from '@/components/ui/meter';
import type { SearchProgress } from '@/contract/archive';
import { countOf } from '@/contract/wording';

function describeProgress({ read, left, spared }: SearchProgress): string {
  const skipped = spared > 0 ? ` The index ruled out ${countOf(spared, 'other')}.` : '';
  return `Read ${read.toLocaleString('en-US')} of ${countOf(read + left, 'chunk')} of the archive.${skipped}`;
}

/** How far a search or a dry run has come through the archive. */
export function ArchiveProgress({ progress }: { progress: SearchProgress }): ReactNode {
  return (
    <div className="flex flex-col gap-1.5 px-4 py-2">
      <Meter thin total={progress.read + progress.left} parts={[{ count: progress.read, tone: 'info' }]} />
      <p role="status" className="text-xs text-muted">
        {describeProgress(progress)}
      </p>
    </div>
  );
}
