'use client';

import { keepPreviousData } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { Card } from '@/components/ui/card';
import { capitalize } from '@/components/ui/format';
import { Empty, Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { type MessageView, stateWithCauses } from '@/contract/api/messages';
import { minute } from '@/contract/duration';
import { stateLabels } from '@/contract/states';
import { CauseList } from './cause-list';
import { MessageList } from './message-list';
import { MessagePanel } from './message-panel';
import { SearchBox } from './search-box';
import { refreshMs } from './use-count';
import { type Listing, useListing } from './use-listing';

function Matches({ listing, view }: { listing: Listing; view: MessageView }): ReactNode {
  const { name, state, q, cause } = listing.matching;
  const failed = stateWithCauses(view, state);
  const [since, setSince] = useState<string>();
  const causes = useApi(
    'listCauses',
    { name, state: failed, q, since },
    {
      enabled: failed !== undefined,
      refetchInterval: (query) => !query.state.error && refreshMs,
      placeholderData: keepPreviousData,
    },
  );
  // `since` comes from the last reading's time, not from the browser's clock, which may be wrong.
  const readAgain = (): void =>
    setSince(causes.data && new Date(Date.parse(causes.data.at) + 1).toISOString());
  return (
    <>
      {failed && <CauseList listing={listing} causes={causes} onReadAgain={readAgain} />}
      <MessageList
        // Each page has a selection of its own.
        key={JSON.stringify([state, q, cause, listing.direction, listing.cursor])}
        listing={listing}
        fields={view.fields}
        causes={failed && causes}
      />
    </>
  );
}

function Messages({ name, view }: { name: string; view: MessageView }): ReactNode {
  const listing = useListing(name, view);
  const { state, q } = listing.matching;
  const unavailable = view.states.find((known) => known.state === state)?.unavailable;
  // The Dead tab is the one most wanted, so it stays even when it can only say why it is unavailable.
  const tabs = view.states
    .filter((known) => !known.unavailable || known.state === 'dead' || known.state === state)
    .map((known) => ({ value: known.state, label: capitalize(stateLabels[known.state]) }));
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
          onSearch={(text) => listing.show({ q: text || null })}
        />
      </div>
      {state && unavailable ? (
        <Card>
          <Empty title={`This source cannot list ${stateLabels[state]} messages`}>{unavailable}</Empty>
        </Card>
      ) : (
        <Matches key={JSON.stringify([state, q])} listing={listing} view={view} />
      )}
      {listing.opened && <MessagePanel address={listing.opened} view={view} onOpen={listing.open} />}
    </div>
  );
}

export function MessagesScreen({ name }: { name: string }): ReactNode {
  const view = useApi('getMessageView', { name }, { staleTime: minute });
  return <Loaded query={view}>{(data) => <Messages name={name} view={data} />}</Loaded>;
}
