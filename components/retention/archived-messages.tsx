import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { OperationButton } from '@/components/operations/operation-button';
import { Button } from '@/components/ui/button';
import { Id } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { Loaded, NoMatch } from '@/components/ui/states';
import { StoredText } from '@/components/ui/stored-text';
import { Time } from '@/components/ui/time';
import type { ArchivedMessage } from '@/contract/api/retention';
import { countOf } from '@/contract/wording';
import { LostRowsNotice } from './lost-rows';

function Item({ source, message }: { source: string; message: ArchivedMessage }): ReactNode {
  const { id, operation, type, aggregate, archivedAt, row } = message;
  return (
    <li className="px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Id value={id} />
        <span className="font-medium wrap-anywhere">{type}</span>
        <span className="wrap-anywhere">{aggregate}</span>
        <span className="mr-auto text-muted">
          <Link href={`/operations/${operation}`} className="link">
            Archived
          </Link>{' '}
          <Time value={archivedAt} />
        </span>
        <OperationButton
          size="sm"
          source={source}
          kind="restore"
          select={{ operation, ids: [id] }}
          count={1}
        />
      </div>
      <details>
        <summary className="w-fit py-1 text-xs text-muted">Columns</summary>
        <div className="rounded-md border bg-canvas p-3 font-mono text-xs">
          <Facts>
            {Object.entries(row).map(([column, value]) => (
              <Fact key={column} label={column}>
                <StoredText value={value} />
              </Fact>
            ))}
          </Facts>
        </div>
      </details>
    </li>
  );
}

export function ArchivedMessages({
  source,
  find,
  onClear,
}: {
  source: string;
  find: string;
  onClear: () => unknown;
}): ReactNode {
  return (
    <Loaded query={useApi('findArchived', { name: source, find }, { refetchOnWindowFocus: false })}>
      {({ items, more, lost }) =>
        items.length === 0 && lost.length === 0 ? (
          <NoMatch what="archived messages" onClear={onClear} />
        ) : (
          <>
            <LostRowsNotice lost={lost} />
            <ul aria-label="Archived messages" className="divide-y">
              {items.map((message) => (
                <Item key={`${message.operation} ${message.id}`} source={source} message={message} />
              ))}
            </ul>
            <div className="flex items-center justify-between gap-3 border-t px-4 py-2 text-muted">
              {more
                ? `The newest ${items.length}; there are more.`
                : `${countOf(items.length, 'message')} found.`}
              <Button size="sm" onClick={() => onClear()}>
                Back to all archives
              </Button>
            </div>
          </>
        )
      }
    </Loaded>
  );
}
