import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Loaded, NoMatch } from '@/components/ui/states';
import { limits } from '@/contract/limits';
import { countOf } from '@/contract/wording';
import { ArchivedItem } from './archived-item';
import { LostRowsNotice } from './lost-rows';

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
                <ArchivedItem key={`${message.operation} ${message.id}`} source={source} message={message} />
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
