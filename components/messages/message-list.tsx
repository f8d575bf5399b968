import { ArrowDownUp, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { type ApiQuery, useApi } from '@/components/api/hooks';
import { archivedPath } from '@/components/find/wording';
import { useHealth } from '@/components/health/use-health';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { FigureValue } from '@/components/ui/figure';
import { capitalize } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { ErrorNotice } from '@/components/ui/notice';
import { Pager } from '@/components/ui/pager';
import { Empty, Loaded, Loading, NoMatch } from '@/components/ui/states';
import { useScrollIntoView } from '@/components/ui/use-scroll-into-view';
import type { MessagePage } from '@/contract/api/messages';
import type { Figure } from '@/contract/figure';
import { fieldsIn, pastedTextOf } from '@/contract/filter/typed-filter';
import { type Causes, isNewestFirst } from '@/contract/message';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { ExportMenu } from './export-menu';
import { ChangeNotice, InvalidJsonNotices, UnfinishedNotice } from './list-notices';
import { MessageTable } from './message-table';
import { RepairButtons } from './repair-buttons';
import { refreshMs, useCount } from './use-count';
import type { Listing } from './use-listing';
import { useRowSelection } from './use-row-selection';

interface PageProps {
  listing: Listing;
  page: MessagePage;
}

const nounOf = ({ matching: { state } }: Listing): string =>
  state ? `${stateLabels[state]} messages` : 'messages';

function NoRows({ listing, page }: PageProps): ReactNode {
  const { name, state, q, cause } = listing.matching;
  if (page.nextCursor || page.unfinished?.length) return null;
  if (listing.cursor) return <Empty title={`No further ${nounOf(listing)}`} />;
  // The search of everything stands above this list, and may have found it.
  if (q && !cause && pastedTextOf(q) && fieldsIn(q).length === 0)
    return (
      <p className="px-4 py-3 text-muted">
        None of the {nounOf(listing)} in this table has it as an id, or in its type or error.
      </p>
    );
  if (q || cause)
    return (
      <>
        <NoMatch what={nounOf(listing)} onClear={() => listing.show({ q: null, cause: null })} />
        {q && state === 'sent' && (
          <p className="border-t px-4 py-2 text-muted">
            They may have been purged.{' '}
            <Link href={archivedPath(name, q)} className="link">
              Search the archive
            </Link>
          </p>
        )}
      </>
    );
  return <Empty title={`No ${nounOf(listing)}`} />;
}

function OrderButton({ listing, page }: PageProps): ReactNode {
  const descending = listing.direction
    ? listing.direction === 'descending'
    : isNewestFirst(listing.matching.state);
  const labels =
    page.orderedBy === 'key' ? ['Lowest id first', 'Highest id first'] : ['Oldest first', 'Newest first'];
  return (
    <Button
      size="sm"
      variant="ghost"
      icon={ArrowDownUp}
      title="Reverse the order"
      onClick={() => listing.show({ direction: descending ? 'ascending' : 'descending' })}
    >
      {labels[Number(descending)]}
    </Button>
  );
}

interface MessageListProps {
  listing: Listing;
  fields: string[];
  causes?: ApiQuery<Causes>;
  onRefresh: () => void;
}

export function MessageList({ listing, fields, causes, onRefresh }: MessageListProps): ReactNode {
  const { matching, cursor } = listing;
  const { name, ...select } = matching;
  const selection = useRowSelection();
  const ids = selection.frozenRows && [...selection.selected].map(({ id }) => id);
  // A search can be costly, and is run only when asked for.
  const live = !ids && !select.q && !select.cause;
  // A group's list asks every member, so a large one is refreshed less often.
  const slowdown = Math.ceil((useHealth(name).data?.members?.count || 1) / 50);
  const query = useApi('listMessages', listing.request, {
    refetchInterval: live && refreshMs * slowdown,
    refetchOnWindowFocus: live && slowdown === 1,
  });
  const counted = useCount(matching, causes);
  const card = useScrollIntoView(select.cause !== undefined && query.data !== undefined);
  if (query.error?.code === 'invalid-input') return <ErrorNotice error={query.error} />;

  // Wait for the rows or the causes, or this card would jump when the causes above it load.
  if (query.isPending && causes?.isPending) return null;

  const page = query.data;
  const rows = selection.frozenRows ?? page?.items ?? [];
  const isWhole = !cursor && page?.nextCursor === null && !page.unfinished?.length;
  // The causes' count may be older than the list.
  const count: Figure | undefined =
    page && isWhole && (counted?.at ?? '') < page.at
      ? { value: page.items.length, quality: 'exact', at: page.at }
      : counted;
  const description = (
    <div className="flex flex-wrap items-center gap-2">
      {count && <FigureValue figure={count} />}
      {select.cause && (
        <Button
          size="sm"
          aria-label="Stop listing one cause only"
          onClick={() => listing.show({ cause: null })}
        >
          One cause <X aria-hidden />
        </Button>
      )}
      {ids ? (
        <Button
          size="sm"
          title="The list is not refreshed until the selection is cleared"
          aria-label={`Clear the selection of ${countOf(ids.length, 'row')}`}
          onClick={selection.clear}
        >
          {ids.length} selected <X aria-hidden />
        </Button>
      ) : (
        page && rows.length > 1 && <OrderButton listing={listing} page={page} />
      )}
    </div>
  );
  const actions = rows.length > 0 && (
    <>
      {ids ? (
        <RepairButtons name={name} select={{ state: select.state, ids }} count={ids.length} />
      ) : (
        <RepairButtons
          name={name}
          select={select}
          rows={select.q || select.cause ? 'all that match' : 'all'}
        />
      )}
      <ExportMenu matching={matching} ids={ids} />
    </>
  );
  return (
    <div ref={card} className="scroll-mt-2">
      <Card title={capitalize(nounOf(listing))} description={description} actions={actions} manyActions flush>
        <Loaded query={query} loading={<Loading rows={8} />}>
          {(loaded) => (
            <>
              <div className="flex flex-col gap-2 p-2 empty:hidden">
                {!live && (
                  <ChangeNotice
                    key={loaded.at}
                    page={loaded}
                    isWhole={isWhole}
                    count={query.isFetching || causes?.isPlaceholderData ? undefined : counted}
                    onRefresh={onRefresh}
                  />
                )}
                <UnfinishedNotice listing={listing} page={loaded} />
                <InvalidJsonNotices listing={listing} />
              </div>
              {rows.length > 0 ? (
                <MessageTable listing={listing} fields={fields} rows={rows} selection={selection} />
              ) : (
                <NoRows listing={listing} page={loaded} />
              )}
              <Pager cursor={cursor} nextCursor={loaded.nextCursor} onChange={listing.turnTo} />
            </>
          )}
        </Loaded>
      </Card>
    </div>
  );
}
