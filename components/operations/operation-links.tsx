import type { ReactNode } from 'react';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import type { OperationSummary } from '@/contract/operation';
import { StatusBadge } from './status-badge';
import { operationTitle } from './wording';

export function OperationLinks({ operations }: { operations: OperationSummary[] }): ReactNode {
  return (
    <ul className="divide-y rounded-md border">
      {operations.map((operation) => (
        <li key={operation.id} className="flex flex-wrap items-center gap-x-3 gap-y-1 px-2 py-1.5">
          <Link href={`/operations/${operation.id}`} className="link">
            {operationTitle(operation)}
          </Link>
          <span className="mr-auto flex">
            <StatusBadge operation={operation} />
          </span>
          <span className="text-xs text-muted">
            {operation.requestedBy}, <Time value={operation.createdAt} />
          </span>
        </li>
      ))}
    </ul>
  );
}
