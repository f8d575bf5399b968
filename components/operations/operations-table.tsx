import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { OperationSummary } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { StatusBadge } from './status-badge';
import { operationTitle } from './wording';

export function OperationsTable({
  label,
  operations,
}: {
  label: string;
  operations: OperationSummary[];
}): ReactNode {
  const head = (
    <>
      <Th>Operation</Th>
      <Th>Status</Th>
      <Th wide>Source</Th>
      <Th wide numeric>
        Applied
      </Th>
      <Th wide>Requested by</Th>
      <Th wide>Reason</Th>
      <Th wide numeric>
        Created
      </Th>
    </>
  );
  return (
    <Table label={label} head={head}>
      {operations.map((operation) => (
        <Tr key={operation.id}>
          <Td>
            <Link
              href={`/operations/${operation.id}`}
              className="font-medium hover:underline md:whitespace-nowrap"
            >
              {operationTitle(operation)}
            </Link>
            <p className="text-xs text-muted md:hidden">
              {operation.source} · <Time value={operation.createdAt} />
            </p>
          </Td>
          <Td className="md:*:flex-nowrap">
            <StatusBadge operation={operation} />
          </Td>
          <Td wide className="whitespace-nowrap">
            {operation.source}
          </Td>
          <Td wide numeric>
            {operation.startedAt && formatCount(operation.counts.applied)}
          </Td>
          <Td wide className="whitespace-nowrap text-muted">
            {operation.requestedBy}
          </Td>
          <Td
            wide
            title={operation.reason ?? undefined}
            className="w-full max-w-0 min-w-32 truncate text-muted"
          >
            {operation.reason}
          </Td>
          <Td wide numeric className="text-muted">
            <Time value={operation.createdAt} />
          </Td>
        </Tr>
      ))}
    </Table>
  );
}
