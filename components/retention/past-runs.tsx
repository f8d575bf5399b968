import type { ReactNode } from 'react';
import { OperationsTable } from '@/components/operations/operations-table';
import { LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Time } from '@/components/ui/time';
import type { Retention } from '@/contract/api/retention';
import type { OperationSummary } from '@/contract/operation';
import { countOf } from '@/contract/wording';

function isEmptyRun({ requestedBy, status, counts }: OperationSummary): boolean {
  return requestedBy === 'system:retention' && status === 'completed' && counts.selected === 0;
}

export function PastRuns({ source, runs, emptyRuns }: Retention): ReactNode {
  if (runs.length === 0) return <Card title="Past runs" description="Nothing has been purged yet." />;
  const listed = runs.filter((run) => !isEmptyRun(run));
  const allPurges = (
    <LinkButton size="sm" href={`/operations?${new URLSearchParams({ source, kind: 'purge' })}`}>
      All purges
    </LinkButton>
  );
  const folded = emptyRuns && (
    <>
      The policy&rsquo;s latest {emptyRuns.count === 1 ? 'purge' : countOf(emptyRuns.count, 'purge')} found
      nothing to delete. It last ran <Time value={emptyRuns.lastAt} />.
    </>
  );
  return (
    <Card title="Past runs" description={folded} actions={allPurges} flush>
      {listed.length > 0 && <OperationsTable label="Past runs" operations={listed} />}
    </Card>
  );
}
