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

/** A slower source must not hold the page up. The browser asks for whatever is missing, and shows any refusal. */
const patienceMs = 300;
/** The causes stand above the rows, and would push them down if they came later. A long reading is not waited for. */
const causesPatienceMs = 75;

/** A search can be costly, and is never run twice for one page. */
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
  // After the rows, which a long reading would slow down.
  const failed = view && stateWithCauses(view, listed);
  const causes = failed && prefetch(queries, 'listCauses', listCauses, { name, state: failed });
  await Promise.race([causes, sleep(causesPatienceMs)]);
}

/** The first rows of a list and their causes, to be sent with its page and seen before any script has run. */
export async function prefetchMessages(name: string, searchParams: object): Promise<DehydratedState> {
  const queries = new QueryClient();
  const { data } = plainListing.safeParse(searchParams);
  if (data) await Promise.race([prefetchListing(queries, name, data), sleep(patienceMs)]);
  return dehydrate(queries);
}
