import type { ReactNode } from 'react';
import { levels } from '@/components/health/levels';
import { StatusBadge } from '@/components/operations/status-badge';
import { operationTitle } from '@/components/operations/wording';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { capitalize } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { Prose } from '@/components/ui/prose';
import { Time } from '@/components/ui/time';
import type { PastAlert } from '@/contract/api/alerts';
import type { PastFinding } from '@/contract/api/post-mortem';
import type { OperationSummary } from '@/contract/operation';
import { describeApproval, describeCounts, describeSelection } from '@/contract/operation-wording';

function Records({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  return (
    <Card title={title} description={children.length === 0 && 'None in this range'} flush>
      {children.length > 0 && <ul className="divide-y">{children}</ul>}
    </Card>
  );
}

function Entry({ at, title, children }: { at: string; title: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="grid gap-x-4 px-4 py-2 md:grid-cols-[15rem_minmax(0,1fr)]">
      <p className="text-muted">
        <Time value={at} exact />
      </p>
      <div className="wrap-anywhere">
        <p className="font-medium">{title}</p>
        <div className="text-muted">{children}</div>
      </div>
    </li>
  );
}

function Heading({
  severity,
  source,
  message,
}: Pick<PastFinding, 'severity' | 'source' | 'message'>): ReactNode {
  return (
    <>
      <Badge tone={levels[severity].tone}>{levels[severity].label}</Badge> {source}: <Prose>{message}</Prose>
    </>
  );
}

export function PastFindings({ findings }: { findings: PastFinding[] }): ReactNode {
  return (
    <Records title="Findings">
      {findings.map((finding, index) => (
        <Entry key={index} at={finding.firstSeenAt} title={<Heading {...finding} />}>
          {finding.code} ·{' '}
          {finding.isOpen ? (
            'still there'
          ) : (
            <>
              last seen <Time value={finding.lastSeenAt} exact />
            </>
          )}
        </Entry>
      ))}
    </Records>
  );
}

export function PastAlerts({ alerts }: { alerts: PastAlert[] }): ReactNode {
  return (
    <Records title="Alerts">
      {alerts.map((alert) => (
        <Entry key={alert.id} at={alert.firedAt} title={<Heading {...alert} />}>
          {alert.rule}
          {alert.wasSilenced && ' · silenced'} ·{' '}
          {alert.resolvedAt ? (
            <>
              resolved <Time value={alert.resolvedAt} exact />. {alert.resolution}
            </>
          ) : (
            'still firing'
          )}
        </Entry>
      ))}
    </Records>
  );
}

function PastOperation({ operation }: { operation: OperationSummary }): ReactNode {
  const { id, source, select, requestedBy, reason, submittedAt, createdAt, startedAt } = operation;
  const title = (
    <>
      <Link href={`/operations/${id}`} className="link">
        {operationTitle(operation)} in {source}
      </Link>{' '}
      <StatusBadge operation={operation} />
    </>
  );
  return (
    <Entry at={submittedAt ?? createdAt} title={title}>
      <p>
        {capitalize(describeSelection(operation))}
        {select.q && (
          <>
            {' '}
            that match <code className="text-xs">{select.q}</code>
          </>
        )}
        {startedAt && ` · ${describeCounts(operation)}`}
      </p>
      <p>
        {[`Requested by ${requestedBy}: “${reason}”`, describeApproval(operation)]
          .filter(Boolean)
          .join(' · ')}
      </p>
    </Entry>
  );
}

export function PastOperations({ operations }: { operations: OperationSummary[] }): ReactNode {
  return (
    <Records title="Operations">
      {operations.map((operation) => (
        <PastOperation key={operation.id} operation={operation} />
      ))}
    </Records>
  );
}
