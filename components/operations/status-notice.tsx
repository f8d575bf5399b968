import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import type { Operation } from '@/contract/operation';
import { AnotherDryRun } from './another-dry-run';
import { DecisionButton } from './decisions/decision-button';
import { statusLooks } from './status-badge';
import { StatusReason } from './status-reason';

/** Why it waits, is paused or ended early. */
export function StatusNotice({ operation }: { operation: Operation }): ReactNode {
  const { status, statusReason, result } = operation;
  if (!statusReason) return null;
  const action = (
    <div className="flex flex-wrap gap-2 empty:hidden">
      {(status === 'expired' || status === 'failed' || status === 'rejected') && (
        <AnotherDryRun operation={operation} icon={RotateCw}>
          Start a new dry run
        </AnotherDryRun>
      )}
      {(status === 'failed' ||
        status === 'rejected' ||
        (status === 'expired' && operation.unacknowledged)) && (
        <DecisionButton operation={operation} decision="acknowledge" size="sm" />
      )}
    </div>
  );
  return (
    <Notice tone={result === 'failed' ? 'bad' : statusLooks[status].tone} action={action}>
      <StatusReason text={statusReason} />
    </Notice>
  );
}
