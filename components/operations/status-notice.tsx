import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/notice';
import type { Operation } from '@/contract/operation';
import { AnotherDryRun } from './another-dry-run';
import { statusLooks } from './status-badge';

/** Why it waits, is paused or ended early. */
export function StatusNotice({ operation }: { operation: Operation }): ReactNode {
  const { status, statusReason } = operation;
  if (!statusReason) return null;
  const again = (status === 'expired' || status === 'failed') && (
    <AnotherDryRun operation={operation} icon={RotateCw}>
      Start a new dry run
    </AnotherDryRun>
  );
  return (
    <Notice tone={statusLooks[status].tone} action={again}>
      {statusReason}
    </Notice>
  );
}
