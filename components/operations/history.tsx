import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Id } from '@/components/ui/copy';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import type { Operation } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { statusLooks } from './status-badge';

interface Step {
  label: string;
  at: string | null;
  by?: string;
  note?: string | false;
  reason?: string | null;
}

function stepsOf(operation: Operation): Step[] {
  const { requestedBy, reason, approvals, brokenGlass, status, canary } = operation;
  return [
    { label: 'Dry run', at: operation.createdAt, by: requestedBy },
    { label: 'Requested', at: operation.submittedAt, by: requestedBy, reason },
    ...approvals.map((approval) => ({ label: 'Approved', ...approval })),
    ...(brokenGlass ? [{ label: 'Glass broken', ...brokenGlass }] : []),
    {
      label: 'Started',
      at: operation.startedAt,
      note: canary > 0 && `With a canary of ${countOf(canary, 'row')}`,
    },
    { label: statusLooks[status].label, at: operation.finishedAt },
    ...(brokenGlass?.review ? [{ label: 'Reviewed', ...brokenGlass.review }] : []),
  ];
}

export function History({ operation }: { operation: Operation }): ReactNode {
  const auditLink = (
    <Link href={`/audit?operation=${operation.id}`} className="link text-xs">
      Audit entries
    </Link>
  );
  return (
    <Card title="History" actions={auditLink}>
      <ol className="ml-1">
        {stepsOf(operation).map(
          ({ label, at, by, note, reason }, index) =>
            at && (
              <li key={index} className="relative border-l pb-3 pl-4 last:border-transparent">
                <span
                  aria-hidden
                  className="absolute top-0 -left-[4.5px] size-2 rounded-full bg-line-strong"
                />
                <div className="-translate-y-1.5">
                  <p className="flex flex-wrap justify-between gap-x-3">
                    <span className="font-medium">{label}</span>
                    <span className="text-muted">
                      <Time value={at} />
                    </span>
                  </p>
                  {by && <p className="wrap-anywhere text-muted">{by}</p>}
                  {note && <p className="text-muted">{note}</p>}
                  {reason && <p className="wrap-anywhere">“{reason}”</p>}
                </div>
              </li>
            ),
        )}
      </ol>
      <div className="border-t pt-3 text-muted">
        <Id value={operation.id} />
      </div>
    </Card>
  );
}
