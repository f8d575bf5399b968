import { type ReactNode, useEffect } from 'react';
import { useApi } from '@/components/api/hooks';
import { Card } from '@/components/ui/card';
import { Id } from '@/components/ui/copy';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { AuditEntry } from '@/contract/api/audit';
import { type Operation, type OperationResult, resultLabels } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { describePace } from './wording';

const labels: Record<string, string> = {
  'operation.created': 'Dry run',
  'operation.submitted': 'Requested',
  'operation.approved': 'Approved',
  'approval.withdrawn': 'An approval was withdrawn',
  'operation.rejected': 'Rejected',
  'glass.broken': 'Glass broken',
  'glass.reviewed': 'Reviewed',
  'operation.started': 'Started',
  'canary.passed': 'The canary passed',
  'operation.paused': 'Paused',
  'operation.resumed': 'Resumed',
  'operation.paced': 'Pace changed',
  'operation.rechecked': 'Checked against the source',
  'partition.dropped': 'Dropped a partition',
  'partition.attached': 'Attached a partition again',
  'partition.missing': 'A partition went missing',
  'operation.completed': 'Completed',
  'operation.followed': 'Outcomes are final',
  'operation.cancelled': 'Cancelled',
  'operation.expired': 'Expired',
  'operation.failed': 'Failed',
  'operation.acknowledged': 'Acknowledged',
};

function labelOf({ action, detail }: AuditEntry): string | undefined {
  if (action === 'operation.paused' && detail.pausedItself) return 'Stopped itself';
  if (action === 'operation.resumed' && detail.stop === 'canary') return 'Resumed despite the failed canary';
  if (action === 'operation.resumed' && detail.pausedItself) return 'Resumed despite the stop';
  return labels[action];
}

function noteOf({ action, detail }: AuditEntry, { canary }: Operation): string | undefined {
  if (action === 'operation.started' && canary > 0) return `With a canary of ${countOf(canary, 'row')}`;
  if (typeof detail.partition === 'string') return detail.partition;
  if (action === 'operation.paced') return describePace(detail.rowsPerSecond as number | null);
  return action === 'operation.followed' ? resultLabels[detail.result as OperationResult] : undefined;
}

function Entry({ entry, operation }: { entry: AuditEntry; operation: Operation }): ReactNode {
  const { at, actor, reason } = entry;
  const [label, note] = [labelOf(entry), noteOf(entry, operation)];
  // The log is read apart from the operation, and must not give a result that the heading still awaits.
  const isAhead = entry.action === 'operation.followed' && operation.result === 'waiting';
  if (!label || isAhead) return null;
  const isPerson = !actor.startsWith('system:');
  return (
    <li className="relative border-l pb-3 pl-4 last:border-transparent">
      <span aria-hidden className="absolute top-0 -left-[4.5px] size-2 rounded-full bg-line-strong" />
      <div className="-translate-y-1.5">
        <p className="flex flex-wrap justify-between gap-x-3">
          <span className="font-medium">{label}</span>
          <span className="text-muted">
            <Time value={at} />
          </span>
        </p>
        {isPerson && <p className="wrap-anywhere text-muted">{actor}</p>}
        {note && <p className="wrap-anywhere text-muted">{note}</p>}
        {reason && <p className="wrap-anywhere">{isPerson ? `“${reason}”` : reason}</p>}
      </div>
    </li>
  );
}

/** Every decision and stop, from the audit log. */
export function History({ operation }: { operation: Operation }): ReactNode {
  const { id, status, result, approvals, rowsPerSecond, finishedAt } = operation;
  const input = { operation: id, except: 'batch,notice,request,archive', limit: 200 };
  const entries = useApi('listAudit', input, { refetchInterval: finishedAt ? 30_000 : 5000 });
  const { refetch } = entries;
  // Someone else's decision shows here as soon as it does on the rest of the page.
  useEffect(
    () => void refetch({ cancelRefetch: false }),
    [refetch, status, result, approvals.length, rowsPerSecond],
  );
  const auditLink = (
    <Link href={`/audit?operation=${id}`} className="link text-xs">
      Audit entries
    </Link>
  );
  return (
    <Card title="History" actions={auditLink}>
      <Loaded query={entries} what="The history">
        {({ items, nextCursor }) => (
          <>
            {nextCursor && <p className="mb-3 text-muted">Earlier steps are in the audit entries.</p>}
            <ol className="ml-1">
              {items.toReversed().map((entry) => (
                <Entry key={entry.sequence} entry={entry} operation={operation} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
      <div className="border-t pt-3 text-muted">
        <Id value={id} />
      </div>
    </Card>
  );
}
