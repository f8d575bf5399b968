import type { ReactNode } from 'react';
import { Fact } from '@/components/ui/facts';
import type { Preview } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';

export function ErasureFacts({ rows, byState, copies, chunks }: NonNullable<Preview['erasure']>): ReactNode {
  const states = byState.map(({ label, count }) => `${formatCount(count)} ${label}`).join(', ');
  return (
    <>
      <Fact label="In the source">{rows === 0 ? 'No rows' : `${countOf(rows, 'row')}: ${states}`}</Fact>
      <Fact label="In the archive">
        {copies === 0 ? 'No copies' : `${countOf(copies, 'copy', 'copies')} in ${countOf(chunks, 'chunk')}`}
      </Fact>
      <Fact label="Also erased">Samples, filters, reasons and cached texts that name the person</Fact>
    </>
  );
}
