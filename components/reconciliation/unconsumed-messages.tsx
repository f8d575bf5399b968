import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { OperationButton } from '@/components/operations/operation-button';
import { Badge } from '@/components/ui/badge';
import { Id } from '@/components/ui/copy';
import { Checkbox } from '@/components/ui/fields';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import type { UnconsumedMessage } from '@/contract/api/reconciliation';
import { countOf } from '@/contract/wording';

const head = (
  <>
    <Th className="w-0">
      <span className="sr-only">Selected</span>
    </Th>
    <Th>Id</Th>
    <Th wide>Type</Th>
    <Th>Sent</Th>
    <Th>Since then</Th>
  </>
);

function SinceThen({ removed, resent }: Pick<UnconsumedMessage, 'removed' | 'resent'>): ReactNode {
  if (removed)
    return (
      <Link href={`/operations/${removed.operation}`}>
        <Badge tone="warn">{removed.as === 'archived' ? 'Archived' : 'Purged'}</Badge>
      </Link>
    );
  return (
    resent && (
      <Link href={`/operations/${resent.operation}`} className="link">
        Resent <Time value={resent.at} />
      </Link>
    )
  );
}

export function UnconsumedMessages({ source, inbox }: { source: string; inbox: string }): ReactNode {
  const [picked, setPicked] = useState<string[]>([]);
  // The list is not refreshed while rows are selected.
  const query = useApi(
    'listUnconsumed',
    { name: source, inbox, limit: 1000 },
    { refetchInterval: picked.length === 0 && 10_000 },
  );
  const toggle = (id: string): void =>
    setPicked(picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id]);
  return (
    <Loaded query={query}>
      {({ items, nextCursor }) => {
        const ids = picked.length > 0 ? picked : items.filter(({ removed }) => !removed).map(({ id }) => id);
        return (
          <>
            <div className="flex flex-wrap items-center justify-between gap-2 border-t px-4 py-2">
              <p className="text-muted">
                {nextCursor ? `The oldest ${countOf(items.length, 'message')}.` : 'Oldest first.'} Tick some
                to resend only those.
                {items.some(({ removed }) => removed?.as === 'archived') &&
                  ' Restore an archived one before you resend it.'}
              </p>
              {ids.length > 0 && (
                <OperationButton
                  source={source}
                  kind="replay"
                  select={{ state: 'sent', ids }}
                  count={ids.length}
                  size="sm"
                />
              )}
            </div>
            <div className="max-h-96 overflow-y-auto">
              <Table label={`Missing from ${inbox}`} head={head}>
                {items.map(({ id, type, sentAt, removed, resent }) => (
                  <Tr key={id} selected={picked.includes(id)}>
                    <Td>
                      <Checkbox
                        aria-label={`Select ${id}`}
                        disabled={removed !== undefined}
                        checked={picked.includes(id)}
                        onChange={() => toggle(id)}
                      />
                    </Td>
                    <Td>
                      <Id value={id} />
                    </Td>
                    <Td wide>{type}</Td>
                    <Td>
                      <Time value={sentAt} />
                    </Td>
                    <Td>
                      <SinceThen removed={removed} resent={resent} />
                    </Td>
                  </Tr>
                ))}
              </Table>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
