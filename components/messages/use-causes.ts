import { useState } from 'react';
import { type ApiQuery, useApi } from '@/components/api/hooks';
import { type MessageView, stateWithCauses } from '@/contract/api/messages';
import type { Causes } from '@/contract/message';
import { refreshMs } from './use-count';
import type { Matching } from './use-listing';

/** `causes` is undefined for a state that has none. `readAgain` passes over the reading that the console has kept. */
export function useCauses(
  { name, state, q }: Matching,
  view: MessageView,
): { causes?: ApiQuery<Causes>; readAgain(): void } {
  const isListed = !view.states.find((known) => known.state === state)?.unavailable;
  const failed = isListed ? stateWithCauses(view, state) : undefined;
  const of = JSON.stringify([name, failed, q]);
  const [asked, setAsked] = useState<{ of: string; since: string }>();
  const causes = useApi(
    'listCauses',
    { name, state: failed, q, since: asked?.of === of ? asked.since : undefined },
    {
      enabled: failed !== undefined,
      refetchInterval: (query) => !query.state.error && refreshMs,
      meta: { of },
      placeholderData: (previous, query) => (query?.meta?.of === of ? previous : undefined),
    },
  );
  function readAgain(): void {
    // `since` comes from the last reading's time, not from the browser's clock, which may be wrong.
    if (causes.data) setAsked({ of, since: new Date(Date.parse(causes.data.at) + 1).toISOString() });
    else if (failed) void causes.refetch();
  }
  return { causes: failed && causes, readAgain };
}
