import { setTimeout as sleep } from 'node:timers/promises';
import { dehydrate, type DehydratedState, QueryClient } from '@tanstack/react-query';
import { headers } from 'next/headers';
import { z } from 'zod';
import type { Endpoint, InputOf, OutputOf } from '@/contract/api/endpoint';
import type { EndpointName } from '@/contract/api/endpoints';
import { firstState, stateWithCauses } from '@/contract/api/messages';
import { state } from '@/contract/states';
import type { Action } from '@/core/action';
import { getMessageView } from '@/core/triage/get-message-view';
import { listCauses } from '@/core/triage/list-causes';
import { listMessages } from '@/core/triage/list-messages';
import { type RequestContext, route } from './route';

/** The longest that the page waits for its data. The browser then fetches whatever is missing, and shows any error. */
const pageWaitMs = 300;
/** A short wait for the causes, which would push the rows down the page if they came later. */
const causesWaitMs = 75;

/** Only a list without a search is prefetched: a slow search would run here, and then again for the browser. */
const plainListing = z.strictObject({ state: state.optional() });

/** Goes through the action's route with the page's own cookie, so that it is authorized as the browser's call is. */
async function prefetch<E extends Endpoint>(
  queries: QueryClient,
  name: EndpointName,
  action: Action<E, RequestContext>,
  input: InputOf<E> & object,
): Promise<OutputOf<E> | undefined> {
  const request = new Request('http://localhost', { headers: await headers() });
  const response = await route(action)(request, { params: Promise.resolve(input) });
  if (!response.ok) return undefined;
  const output: unknown = await response.json();
  queries.setQueryData([name, input], output);
  return output as OutputOf<E>;
}

async function prefetchListing(
  queries: QueryClient,
  name: string,
  given: z.infer<typeof plainListing>,
): Promise<void> {
  const viewing = prefetch(queries, 'getMessageView', getMessageView, { name });
  const listed = given.state ?? (await viewing.then((view) => view && firstState(view)));
  if (!listed) return;
  const [view] = await Promise.all([
    viewing,
    prefetch(queries, 'listMessages', listMessages, { name, state: listed }),
  ]);
  // The causes are read after the rows, so that a slow reading does not delay the rows.
  const failed = view && stateWithCauses(view, listed);
  const causes = failed && prefetch(queries, 'listCauses', listCauses, { name, state: failed });
  await Promise.race([causes, sleep(causesWaitMs)]);
}

/** The first rows of a list and their causes, to be sent with its page and seen before any script has run. */
export async function prefetchMessages(name: string, searchParams: object): Promise<DehydratedState> {
  const queries = new QueryClient();
  const { data } = plainListing.safeParse(searchParams);
  if (data) await Promise.race([prefetchListing(queries, name, data), sleep(pageWaitMs)]);
  return dehydrate(queries);
}
