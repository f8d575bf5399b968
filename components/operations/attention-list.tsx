'use client';

import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { OperationSummary } from '@/contract/operation';
import { AttentionSummary } from './attention-summary';
import { StatusBadge } from './status-badge';
import { StatusReason } from './status-reason';
import { useAttention } from './use-attention';
import { describeProblem, operationTitle } from './wording';

/** More would push the sources in trouble off the first screen. */
const mostListed = 3;

function explanation(operation: OperationSummary): ReactNode {
  const { status, statusReason, unacknowledged, brokenGlass, requestedBy, reason } = operation;
  const problem = unacknowledged && describeProblem(operation);
  if (problem) return problem;
  if ((status === 'paused' || unacknowledged) && statusReason) return <StatusReason text={statusReason} />;
  const signature = brokenGlass ?? { by: requestedBy, reason };
  return [signature.by, signature.reason].filter(Boolean).join(': ');
}

function Item({ operation }: { operation: OperationSummary }): ReactNode {
  return (
    <Link
      href={`/operations/${operation.id}`}
      className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-canvas"
    >
      <span className="flex min-w-0 grow items-center gap-x-3 gap-y-1 max-lg:flex-wrap">
        <StatusBadge operation={operation} />
        <span className="font-medium lg:shrink-0">
          {operationTitle(operation)} in {operation.source}
        </span>
        <span className="truncate text-muted max-lg:basis-full">{explanation(operation)}</span>
      </span>
      <span className="text-muted max-md:hidden">
        <Time value={operation.submittedAt ?? operation.createdAt} />
      </span>
      <ChevronRight aria-hidden className="size-4 shrink-0 text-muted" />
    </Link>
  );
}

/** Requests that the person can approve, paused runs, failures and unreviewed broken glass. With none, it takes no room. */
export function AttentionList(): ReactNode {
  return (
    <Loaded query={useAttention()} loading={null}>
      {({ items, nextCursor }) =>
        items.length > 0 && (
          <Card title="Needs attention" flush>
            <ul className="divide-y">
              {items.length > mostListed ? (
                <AttentionSummary operations={items} hasMore={nextCursor !== null} />
              ) : (
                items.map((operation) => (
                  <li key={operation.id}>
                    <Item operation={operation} />
                  </li>
                ))
              )}
            </ul>
          </Card>
        )
      }
    </Loaded>
  );
}
