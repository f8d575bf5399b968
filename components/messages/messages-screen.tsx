'use client';

import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { findEndpoints } from '@/components/find/use-find';
import { Card } from '@/components/ui/card';
import { capitalize } from '@/components/ui/format';
import { Empty, Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import type { MessageView } from '@/contract/api/messages';
import { minute } from '@/contract/duration';
import { pastedTextOf } from '@/contract/filter/typed-filter';
import { stateLabels } from '@/contract/states';
import { CauseList } from './cause-list';
import { FoundAnywhere } from './found-anywhere';
import { MessageList } from './message-list';
import { MessagePanel } from './message-panel';
import { SearchBox } from './search-box';
import { useCauses } from './use-causes';
import { useListing } from './use-listing';

function Messages({ name, view }: { name: string; view: MessageView }): ReactNode {
  const listing = useListing(name, view);
  const { state, q } = listing.matching;
  const { causes, readAgain } = useCauses(listing.matching, view);
  const queries = useQueryClient();
  const [refreshes, setRefreshes] = useState(0);
  const pasted = q && pastedTextOf(q);
  const unavailable = view.states.find((known) => known.state === state)?.unavailable;
  // The Dead tab is the one most wanted, so it stays even when it can only say why it is unavailable.
  const tabs = view.states
    .filter((known) => !known.unavailable || known.state === 'dead' || known.state === state)
    .map((known) => ({ value: known.state, label: capitalize(stateLabels[known.state]) }));

  function refresh(): void {
    readAgain();
    setRefreshes(refreshes + 1);
    for (const endpoint of ['listMessages', 'countMessages', ...findEndpoints])
      void queries.invalidateQueries({ queryKey: [endpoint] });
  }
  function search(text: string): void {
    if (text === (q ?? '')) refresh();
    if (text !== (q ?? '') || listing.cursor) listing.show({ q: text || null });
  }

  return (
    <div className="flex flex-col gap-4">
      <div className="flex flex-wrap items-start gap-3">
        <Segmented
          label="State"
          options={[...tabs, { value: 'all' as const, label: 'All' }]}
          value={state ?? 'all'}
          onChange={(chosen) => listing.show({ state: chosen, cause: null, direction: null })}
        />
        <SearchBox
          name={name}
          state={unavailable ? undefined : state}
          fields={view.fields}
          q={q ?? ''}
          onSearch={search}
        />
      </div>
      {pasted && <FoundAnywhere key={pasted} listing={listing} text={pasted} />}
      {causes && (
        <CauseList key={JSON.stringify([state, q])} listing={listing} causes={causes} onReadAgain={refresh} />
      )}
      {state && unavailable ? (
        <Card>
          <Empty title={`This source cannot list ${stateLabels[state]} messages`}>{unavailable}</Empty>
        </Card>
      ) : (
        <MessageList
          // Each page has a selection of its own, and a refresh ends it.
          key={JSON.stringify([listing.request, refreshes])}
          listing={listing}
          fields={view.fields}
          causes={causes}
          onRefresh={refresh}
        />
      )}
      {listing.opened && <MessagePanel address={listing.opened} view={view} onOpen={listing.open} />}
    </div>
  );
}

export function MessagesScreen({ name }: { name: string }): ReactNode {
  const view = useApi('getMessageView', { name }, { staleTime: minute });
  return <Loaded query={view}>{(data) => <Messages name={name} view={data} />}</Loaded>;
}
