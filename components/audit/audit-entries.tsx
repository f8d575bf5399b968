import type { ReactNode } from 'react';
import { StateMark } from '@/components/ui/badge';
import { CodeBlock } from '@/components/ui/copy';
import { SidePanel } from '@/components/ui/dialog';
import { Fact, Facts } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { AuditEntry } from '@/contract/api/audit';
import { useAuditParameters } from './audit-filter';

/** Left to the entry's panel, since they would crowd out what a reader looks for. */
const minorDetails = ['export', 'filtered', 'head', 'givenHead'];

function describe(value: unknown): string {
  if (Array.isArray(value)) return value.map(describe).filter(Boolean).join(', ');
  if (typeof value !== 'object') return String(value);
  return summaryOf({ ...value });
}

function summaryOf(detail: AuditEntry['detail']): string {
  return Object.entries(detail)
    .filter(([name, value]) => !minorDetails.includes(name) && !(name === 'via' && value === 'session'))
    .flatMap(([name, value]) => (describe(value) ? [`${name}: ${describe(value)}`] : []))
    .join(' · ');
}

/** A reveal's message comes before its reason, which may be long enough to fill the row. */
function ReasonAndDetail({ entry: { reason, detail } }: { entry: AuditEntry }): ReactNode {
  if (!reason) return <span className="text-muted">{summaryOf(detail)}</span>;
  return (
    <>
      {typeof detail.message === 'string' && <span className="text-muted">message: {detail.message} · </span>}
      {reason}
    </>
  );
}

function isWarning({ action, detail }: AuditEntry): boolean {
  return /\.(refused|exportFailed)$/.test(action) || detail.intact === false;
}

function OperationLink({ id, children }: { id: string; children: string }): ReactNode {
  return (
    <Link href={`/operations/${id}`} className="link font-mono text-xs">
      {children}
    </Link>
  );
}

function EntryPanel({ entry, onClose }: { entry: AuditEntry; onClose: () => unknown }): ReactNode {
  return (
    <SidePanel title={`Entry ${entry.sequence}`} onClose={onClose}>
      <Facts>
        <Fact label="Action">
          <code className="text-xs">{entry.action}</code>
        </Fact>
        <Fact label="Actor">{entry.actor}</Fact>
        <Fact label="Time">
          <Time value={entry.at} exact />
        </Fact>
        {entry.source && <Fact label="Source">{entry.source}</Fact>}
        {entry.operation && (
          <Fact label="Operation">
            <OperationLink id={entry.operation}>{entry.operation}</OperationLink>
          </Fact>
        )}
        {entry.reason && <Fact label="Reason">{entry.reason}</Fact>}
      </Facts>
      {Object.keys(entry.detail).length > 0 && (
        <CodeBlock label="Detail" code={JSON.stringify(entry.detail, null, 2)} className="max-h-none" />
      )}
    </SidePanel>
  );
}

export function AuditEntries({ entries }: { entries: AuditEntry[] }): ReactNode {
  const [parameters, setParameters] = useAuditParameters();
  const open = entries.find(({ sequence }) => sequence === parameters.entry);
  const head = (
    <>
      <Th wide numeric>
        Entry
      </Th>
      <Th>Action</Th>
      <Th wide>Actor</Th>
      <Th wide>Source</Th>
      <Th wide>Operation</Th>
      <Th wide>Reason or detail</Th>
      <Th numeric>Time</Th>
    </>
  );
  return (
    <>
      <Table label="Audit entries" head={head}>
        {entries.map((entry) => (
          <Tr key={entry.sequence} selected={entry === open} className="md:whitespace-nowrap">
            <Td wide numeric className="text-muted">
              {entry.sequence}
            </Td>
            <Td>
              <button
                type="button"
                onClick={() => void setParameters({ entry: entry.sequence })}
                className="flex min-h-6 items-center gap-1.5 font-mono text-xs hover:underline"
              >
                {entry.action}
                {isWarning(entry) && <StateMark tone="warn" label="Warning" />}
              </button>
              <p className="text-xs wrap-anywhere text-muted md:hidden">
                {[entry.actor, entry.source].filter(Boolean).join(' · ')}
              </p>
            </Td>
            <Td wide>{entry.actor}</Td>
            <Td wide>{entry.source}</Td>
            <Td wide>
              {entry.operation && (
                <OperationLink id={entry.operation}>{entry.operation.slice(0, 8)}</OperationLink>
              )}
            </Td>
            <Td wide className="w-full max-w-0 min-w-40 truncate">
              <ReasonAndDetail entry={entry} />
            </Td>
            <Td numeric className="text-muted">
              <Time value={entry.at} />
            </Td>
          </Tr>
        ))}
      </Table>
      {open && <EntryPanel entry={open} onClose={() => setParameters({ entry: null })} />}
    </>
  );
}
