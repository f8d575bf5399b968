import { useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { type ApiError, callApi } from '@/components/api/client';
import { OperationButton } from '@/components/operations/operation-button';
import { Button } from '@/components/ui/button';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { Loading, NoMatch } from '@/components/ui/states';
import type { FoundInArchive } from '@/contract/api/retention';
import type { SearchProgress } from '@/contract/archive';
import { countOf } from '@/contract/wording';
import { ArchiveProgress } from './archive-progress';
import { ArchivedItem } from './archived-item';
import { LostRowsNotice } from './lost-rows';

const pageSize = 50;

/** Each page counts from its own start, so the first has the whole. */
function progressOf(pages: FoundInArchive[]): SearchProgress | undefined {
  const first = pages[0]?.progress;
  const left = pages.at(-1)?.progress?.left ?? 0;
  return first && { read: first.read + first.left - left, left, spared: first.spared };
}

interface FilteredArchiveProps {
  source: string;
  q: string;
  onClear: () => unknown;
}

/** Goes on by itself until it has a page of matches. Give it the filter as its key. */
export function FilteredArchive({ source, q, onClear }: FilteredArchiveProps): ReactNode {
  const [wanted, setWanted] = useState(pageSize);
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ['filteredArchive', source, q],
    queryFn: ({ pageParam: cursor, signal }) =>
      callApi('findArchived', { name: source, q, cursor, limit: pageSize }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ nextCursor }) => nextCursor,
    refetchOnWindowFocus: false,
    meta: { outlastsMutations: true },
    gcTime: 0,
  });
  const pages = data?.pages ?? [];
  const items = pages.flatMap((page) => page.items);
  const goesOn = hasNextPage && !error && items.length < wanted;
  useEffect(() => {
    if (goesOn && !isFetching) void fetchNextPage();
  }, [goesOn, isFetching, fetchNextPage, pages.length]);

  const lost = pages.flatMap((page) => page.lost);
  const notSearched = [...new Set(pages.flatMap((page) => page.notSearched))];
  const progress = progressOf(pages);
  if (!data && !error) return <Loading rows={3} />;
  if (!error && !hasNextPage && items.length + lost.length + notSearched.length === 0)
    return <NoMatch what="archived messages" onClear={onClear} />;
  const select = { state: 'sent' as const, q };
  return (
    <>
      {progress && <ArchiveProgress progress={progress} />}
      <LostRowsNotice lost={lost} />
      <div className="flex flex-col gap-2 px-4 py-2 empty:hidden">
        {error && <ErrorNotice error={error as ApiError} />}
        {notSearched.length > 0 && (
          <Notice tone="warn" title="Left out of this search">
            {notSearched.join(' ')}
          </Notice>
        )}
        {items.some(({ state }) => state === 'sent') && (
          <div className="flex flex-wrap gap-2">
            <OperationButton
              size="sm"
              source={source}
              kind="replay"
              select={{ ...select, archived: true }}
              rows="all that match, in table and archive"
            />
            <OperationButton
              size="sm"
              source={source}
              kind="restore"
              select={select}
              rows="all sent rows that match"
            />
          </div>
        )}
      </div>
      <ul aria-label="Archived messages" className="divide-y border-t empty:hidden">
        {items.map((message) => (
          <ArchivedItem key={`${message.operation} ${message.id}`} source={source} message={message} />
        ))}
      </ul>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 border-t px-4 py-2 text-muted">
        <p className="mr-auto">
          {data && `${countOf(items.length, 'message')} found${hasNextPage ? ' so far' : ''}.`}
        </p>
        {hasNextPage && !goesOn && (
          <Button
            size="sm"
            onClick={() => (error ? void fetchNextPage() : setWanted(items.length + pageSize))}
          >
            Search further
          </Button>
        )}
        <Button size="sm" onClick={() => onClear()}>
          Back to all archives
        </Button>
      </div>
    </>
  );
}
