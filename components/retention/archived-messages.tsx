import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { matchedAs } from '@/components/find/wording';
import { OperationButton } from '@/components/operations/operation-button';
import { Button } from '@/components/ui/button';
import { Id } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Loaded, NoMatch } from '@/components/ui/states';
import { StoredText } from '@/components/ui/stored-text';
import { Time } from '@/components/ui/time';
import type { ArchivedMessage } from '@/contract/api/retention';
import { limits } from '@/contract/limits';
import { countOf } from '@/contract/wording';
import { LostRowsNotice } from './lost-rows';

function Item({ source, message }: { source: string; message: ArchivedMessage }): ReactNode {
  const { id, operation, type, aggregate, archivedAt, row, matches } = message;
  return (
    <li className="px-4 py-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <Id value={id} />
        <span className="font-medium wrap-anywhere">{type}</span>
        <span className="wrap-anywhere">{aggregate}</span>
        <span className="text-muted wrap-anywhere">Found {matches.map(matchedAs).join(', ')}</span>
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

interface SearchProps {
  source: string;
  find: string;
  onClear: () => unknown;
}

/** Looks up ids first, and reads every archived row if no id matches. Give it the text as its key. */
export function ArchivedMessages({ source, find, onClear }: SearchProps): ReactNode {
  const [search, setSearch] = useState<{ in: 'ids' | 'contents'; cursor?: string }>({ in: 'ids' });
  const query = useApi('findArchived', { name: source, find, ...search }, { refetchOnWindowFocus: false });
  if (search.in === 'ids' && query.data?.items.length === 0 && find.length <= limits.findLength)
    setSearch({ in: 'contents' });
  return (
    <Loaded query={query}>
      {({ items, more, lost, notSearched, nextCursor }) =>
        items.length + lost.length + notSearched.length === 0 && !nextCursor && !search.cursor ? (
          <NoMatch what="archived messages" onClear={onClear} />
        ) : (
          <>
            <LostRowsNotice lost={lost} />
            {notSearched.length > 0 && (
              <div className="px-4 py-2">
                <Notice tone="warn" title="Left out of this search">
                  {notSearched.join(' ')}
                </Notice>
              </div>
            )}
            <ul aria-label="Archived messages" className="divide-y">
              {items.map((message) => (
                <Item key={`${message.operation} ${message.id}`} source={source} message={message} />
              ))}
            </ul>
            <div className="flex flex-wrap items-center gap-x-3 gap-y-2 border-t px-4 py-2 text-muted">
              <p className="mr-auto">
                {more
                  ? `The newest ${items.length}; there are more.`
                  : `${countOf(items.length, search.cursor ? 'further message' : 'message')} found.`}
                {nextCursor && ' Time ran out before the oldest archives.'}
              </p>
              {search.in === 'ids' && (
                <Button size="sm" onClick={() => setSearch({ in: 'contents' })}>
                  Search payloads and headers too
                </Button>
              )}
              {nextCursor && (
                <Button size="sm" onClick={() => setSearch({ in: 'contents', cursor: nextCursor })}>
                  Search further
                </Button>
              )}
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
