import type { ReactNode } from 'react';
import type { Input } from '@/components/api/client';
import { useApi } from '@/components/api/hooks';
import { FigureValue } from '@/components/ui/figure';
import { Notice } from '@/components/ui/notice';
import { minute } from '@/contract/duration';

/** What a hold matches, or would match. */
export function HoldMatches(asked: Input<'getHoldMatches'>): ReactNode {
  // No button changes the count, and after a lift there is no hold left to ask about.
  const { data, error } = useApi('getHoldMatches', asked, {
    staleTime: minute,
    meta: { outlastsMutations: true },
  });
  if (!data)
    return (
      <p className="text-muted">{error ? `Its rows cannot be counted. ${error.message}` : 'Counting…'}</p>
    );
  const { rows, archivedRows, warning } = data;
  if (rows.value === null && archivedRows.value === null)
    return <p className="text-muted">Its rows are not counted. {rows.reason}</p>;
  return (
    <div className="flex flex-col gap-1">
      <p>
        Matches <FigureValue figure={rows} /> {rows.value === 1 ? 'row' : 'rows'} and{' '}
        <FigureValue figure={archivedRows} /> archived {archivedRows.value === 1 ? 'row' : 'rows'}.
      </p>
      {warning && <Notice tone="warn">{warning}</Notice>}
    </div>
  );
}
