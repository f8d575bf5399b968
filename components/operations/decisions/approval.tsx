import { Check, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { actionPhrase, describePace } from '@/components/operations/wording';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CopyButton } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import { kindTraits } from '@/contract/kinds';
import type { Operation } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { DecisionButton } from './decision-button';
import { Drift, useDrift } from './drift';
import { useDecision } from './use-decision';

export function Approval({ operation }: { operation: Operation }): ReactNode {
  const { id, requestedBy, reason, rowsPerSecond, canary, expiresAt, approvals, approvalsNeeded, decisions } =
    operation;
  const approve = useDecision('approveOperation');
  const drift = useDrift(id);
  // The drift is refused once the request is decided or expired. The page learns which at its next poll.
  if (drift.error?.code === 'wrong-status') {
    return (
      <Card title="Approval">
        <Notice tone="neutral" role="status" title="This operation no longer awaits approval">
          Reading its status again…
        </Notice>
      </Card>
    );
  }
  const left = drift.data && drift.data.changed > 0 ? drift.data.unchanged : undefined;
  const isLast = approvals.length + 1 >= approvalsNeeded;
  return (
    <Card title="Approval" description={`${approvals.length} of ${approvalsNeeded}`}>
      <div className="flex flex-col gap-3">
        <figure className="border-l-2 border-line-strong pl-3 wrap-anywhere">
          <blockquote className="text-base">{reason}</blockquote>
          <figcaption className="text-muted">{requestedBy}</figcaption>
        </figure>
        <Facts>
          <Fact label="Pace">{describePace(rowsPerSecond)}</Fact>
          {canary > 0 && (
            <Fact label="Canary">
              {canary < operation.counts.selected ? `${countOf(canary, 'row')} first` : 'All the rows'}
            </Fact>
          )}
          {expiresAt && (
            <Fact label="Expires">
              <Time value={expiresAt} />
            </Fact>
          )}
        </Facts>
        <Drift drift={drift} />
        <ErrorNotice error={approve.error} />
        {decisions.approve === null ? (
          <Button
            variant={kindTraits[operation.kind].needsTypedName ? 'danger' : 'primary'}
            size="lg"
            icon={Check}
            disabled={left === 0}
            busy={approve.isPending}
            onClick={() => approve.mutate({ id })}
          >
            {left === 0
              ? 'No row is left to approve'
              : `Approve ${isLast ? 'and' : 'the request to'} ${actionPhrase(operation, left)}`}
          </Button>
        ) : (
          <>
            <p className="text-muted">{decisions.approve}</p>
            <p className="flex items-center justify-between rounded-md border bg-canvas py-1 pr-1 pl-3">
              Send this page’s link to an approver
              <CopyButton text={location.href} label="Copy the link" />
            </p>
          </>
        )}
        <div className="flex flex-wrap gap-2 *:grow empty:hidden">
          <DecisionButton operation={operation} decision={decisions.reject === null ? 'reject' : 'cancel'} />
          <DecisionButton operation={operation} decision="breakGlass" icon={ShieldAlert} />
        </div>
      </div>
    </Card>
  );
}
