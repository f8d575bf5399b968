import type { ReactNode } from 'react';
import { AnotherDryRun } from '@/components/operations/another-dry-run';
import { DryRunButton } from '@/components/operations/dry-run-button';
import { actionLabel } from '@/components/operations/wording';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { sourcePath } from '@/contract/health';
import type { Operation, Selection } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import type { Receipt } from '@/contract/receipt';
import { countOf } from '@/contract/wording';

/** How far a receipt can be trusted, what came after it, and what is left to do. */
export function ReceiptNotes({ operation, receipt }: { operation: Operation; receipt: Receipt }): ReactNode {
  const { id, source, kind } = operation;
  const { outcomes, lacking, later, newlyMatching, problem, reading } = receipt;
  const unconsumed: Selection = { state: 'sent', receipt: { operation: id, rows: 'unconsumed' } };
  const resend = (
    <DryRunButton size="sm" input={{ source, kind, select: unconsumed }}>
      Resend {lacking.length === 1 ? countOf(lacking[0]?.count ?? 0, 'row') : 'these rows'}
    </DryRunButton>
  );
  return (
    <>
      {problem && (
        <Notice tone="warn" title="The source cannot be read, so these are the outcomes as last stored">
          {problem}
        </Notice>
      )}
      {reading === 'live' && (
        <Notice tone="neutral">
          This replay ended before outcomes were stored. They are read live from the source, so a later
          operation changes them.
        </Notice>
      )}
      {lacking.length > 0 && (
        <Notice tone="warn" action={resend}>
          {lacking.map(({ inbox, count }) => `${inbox} lacks ${countOf(count, 'delivered row')}.`).join(' ')}{' '}
          The CSV says which.
        </Notice>
      )}
      {outcomes.some(({ outcome }) => outcome === 'deadAgain') && (
        <Link href={sourcePath(source, '/messages?state=dead')} className="link w-fit">
          See the dead rows
        </Link>
      )}
      {later.map((other) => (
        <p key={other.id} className="text-muted">
          Later:{' '}
          <Link href={`/operations/${other.id}`} className="link">
            {actionLabel(other.kind, other.state, `${formatCount(other.rows)} of these rows`)}
          </Link>
        </p>
      ))}
      {newlyMatching ? (
        <Notice
          tone="info"
          action={<AnotherDryRun operation={operation}>Preview all that match now</AnotherDryRun>}
        >
          {countOf(newlyMatching, 'more row has', 'more rows have')} come to match since the dry run.
        </Notice>
      ) : null}
    </>
  );
}
